//! Zip files, which office files and jars are too, and tarballs.

use std::io::{Cursor, Write};

use bstr::ByteSlice;
use zip::{ZipArchive, ZipWriter};

use crate::walk::{MAX_EXPANSION, Opened, Walk, expands_too_far};
use crate::{Place, Rewritten, Role};

impl Walk<'_> {
    pub fn zip(&mut self, place: &Place, bytes: &[u8]) -> Opened {
        let mut archive = ZipArchive::new(Cursor::new(bytes))?;
        if archive.decompressed_size().is_some_and(|size| size > MAX_EXPANSION as u128) {
            return Err(expands_too_far());
        }
        let mut comment = archive.comment().to_vec();
        let mut changed = self.field(&place.layer("comment", Role::Metadata), &mut comment);
        let mut members = Vec::new();
        for index in 0..archive.len() {
            let mut member = archive.by_index(index)?;
            let mut name = member.name()?.as_bytes().to_vec();
            let inside = place.member(&name.to_str_lossy());
            changed |= self.field(&Place { role: Role::Name, ..inside.clone() }, &mut name);
            // A member's comment is not written back.
            changed |= self.field(&inside.layer("comment", Role::Metadata), &mut member.comment_raw().to_vec());
            let content = self.expand(&mut member)?;
            let rewritten = self.file(&inside, &content);
            changed |= rewritten != Rewritten::Unchanged;
            members.push((name.to_str_lossy().into_owned(), rewritten));
        }
        if !changed {
            return Ok(Rewritten::Unchanged);
        }

        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        writer.set_raw_comment(comment.into())?;
        for (index, (name, rewritten)) in members.into_iter().enumerate() {
            let mut member = archive.by_index(index)?;
            let options = member.options();
            match rewritten {
                Rewritten::Dropped => {}
                _ if member.is_dir() => writer.add_directory(name, options)?,
                Rewritten::Changed(content) => {
                    writer.start_file(name, options)?;
                    writer.write_all(&content)?;
                }
                Rewritten::Unchanged => {
                    writer.start_file(name, options)?;
                    std::io::copy(&mut member, &mut writer)?;
                }
            }
        }
        Ok(Rewritten::Changed(writer.finish()?.into_inner()))
    }

    pub fn tar(&mut self, place: &Place, bytes: &[u8]) -> Opened {
        let mut changed = false;
        let mut members = Vec::new();
        for member in tar::Archive::new(bytes).entries()? {
            let mut member = member?;
            let header = member.header().clone();
            let link = member.link_name_bytes().unwrap_or_default();
            let owners = [header.username_bytes(), header.groupname_bytes()].map(Option::unwrap_or_default);
            let mut names = [&member.path_bytes(), &link, owners[0], owners[1]].map(<[u8]>::to_vec);
            let inside = place.member(&names[0].to_str_lossy());
            changed |= self.fields(&Place { role: Role::Name, ..inside.clone() }, &mut names);
            let content = self.expand(&mut member)?;
            let rewritten = self.file(&inside, &content);
            changed |= rewritten != Rewritten::Unchanged;
            match rewritten {
                Rewritten::Dropped => {}
                _ if header.entry_type().is_pax_global_extensions() => {}
                Rewritten::Changed(content) => members.push((header, names, content)),
                Rewritten::Unchanged => members.push((header, names, content)),
            }
        }
        if !changed {
            return Ok(Rewritten::Unchanged);
        }

        let mut builder = tar::Builder::new(Vec::new());
        for (old, [name, link, user, group], content) in members {
            let mut header = tar::Header::new_gnu();
            header.set_entry_type(old.entry_type());
            header.set_mode(old.mode()?);
            header.set_mtime(old.mtime()?);
            header.set_uid(old.uid().unwrap_or_default());
            header.set_gid(old.gid().unwrap_or_default());
            header.set_username(&user.to_str_lossy())?;
            header.set_groupname(&group.to_str_lossy())?;
            header.set_size(content.len() as u64);
            if link.is_empty() {
                builder.append_data(&mut header, name.to_path_lossy(), &content[..])?;
            } else {
                builder.append_link(&mut header, name.to_path_lossy(), link.to_path_lossy())?;
            }
        }
        Ok(Rewritten::Changed(builder.into_inner()?))
    }
}
