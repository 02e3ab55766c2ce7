//! The files inside git's own containers: loose objects, packs and bundles.

use std::io::{Read, Write};

use memchr::memmem;

const LARGEST_OBJECT: usize = 8 << 20;

pub fn holds_objects(name: &str, bytes: &[u8]) -> bool {
    pack_in(bytes).is_some() || regex!(r"(^|/)objects/[0-9a-f]{2}/[0-9a-f]{38,}$").is_match(name)
}

fn pack_in(bytes: &[u8]) -> Option<&[u8]> {
    let is_bundle = bytes.starts_with(b"# v2 git bundle\n") || bytes.starts_with(b"# v3 git bundle\n");
    let start = if is_bundle { memmem::find(bytes, b"\n\nPACK")? + 2 } else { 0 };
    Some(&bytes[start..]).filter(|pack| pack.starts_with(b"PACK\0"))
}

/// Shows `read` each text. What is damaged is passed over, as git would refuse it to the agent too.
pub fn blobs(bytes: &[u8], mut read: impl FnMut(&str)) {
    let mut read_text = |content: &[u8]| std::str::from_utf8(content).into_iter().for_each(&mut read);
    match pack_in(bytes) {
        Some(pack) => drop(packed_blobs(pack, &mut read_text)),
        None => loose_blob(bytes).iter().for_each(|blob| read_text(blob)),
    }
}

fn loose_blob(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut object = Vec::new();
    flate2::read::ZlibDecoder::new(bytes).take(LARGEST_OBJECT as u64).read_to_end(&mut object).ok()?;
    let header_end = memchr::memchr(0, &object).filter(|_| object.starts_with(b"blob "))?;
    Some(object.split_off(header_end + 1))
}

fn packed_blobs(pack: &[u8], read: &mut impl FnMut(&[u8])) -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let repository = git2::Repository::init_bare(folder.path())?;
    let objects = repository.odb()?;
    let mut writer = objects.packwriter()?;
    writer.write_all(pack)?;
    writer.commit()?;
    objects.foreach(|&id| {
        let is_small_blob =
            objects.read_header(id).is_ok_and(|(size, kind)| size <= LARGEST_OBJECT && kind == git2::ObjectType::Blob);
        if is_small_blob && let Ok(object) = objects.read(id) {
            read(object.data());
        }
        true
    })?;
    Ok(())
}
