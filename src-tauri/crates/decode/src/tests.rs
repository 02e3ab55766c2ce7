use std::io::{Cursor, Read, Write};

use base64::prelude::*;
use bstr::ByteSlice;
use img_parts::jpeg::{Jpeg, JpegSegment, markers};
use img_parts::png::{Png, PngChunk};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::format::Format;
use crate::*;

const NAMES: [(&str, &str); 6] = [
    ("СЕВЕРСВЯЗЬ", "БАДОКЕЛИМУ"),
    ("星辰", "青松"),
    ("Blue  Harbor", "Kemo  Valdin"),
    ("Zorblat", "Milvane"),
    ("星云科技", "青松数据"),
    ("Müllerwerk", "Köhlerberg"),
];

/// Renames what it finds, and remembers what it was shown.
struct Renamer {
    handling: Handling,
    found: Vec<Place>,
    unreadable: Vec<Unreadable>,
}

impl Reader for Renamer {
    fn text(&mut self, place: &Place, text: &str) -> Vec<Edit> {
        let edit = |(old, new): (&str, &str), at: usize| Edit { range: at..at + old.len(), replacement: new.into() };
        let mut edits: Vec<_> =
            NAMES.iter().flat_map(|name| text.match_indices(name.0).map(|(at, _)| edit(*name, at))).collect();
        edits.sort_by_key(|edit| edit.range.start);
        self.found.extend(edits.iter().map(|_| place.clone()));
        edits
    }

    fn unreadable(&mut self, _: &Place, what: &Unreadable) -> Handling {
        self.unreadable.push(what.clone());
        self.handling
    }
}

fn walk(name: &str, bytes: &[u8], handling: Handling) -> (Rewritten, Renamer) {
    let mut renamer = Renamer { handling, found: Vec::new(), unreadable: Vec::new() };
    (open(name, bytes, &mut renamer), renamer)
}

/// The file with its names changed. A second walk must find none.
#[track_caller]
fn renamed(name: &str, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let (rewritten, renamer) = walk(name, bytes.as_ref(), Handling::Keep);
    let Rewritten::Changed(bytes) = rewritten else { panic!("{name} is {rewritten:?}: {:?}", renamer.unreadable) };
    assert_eq!(walk(name, &bytes, Handling::Keep).1.found, []);
    bytes
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn member(zip: &[u8], name: &str) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(zip)).unwrap();
    all_of(archive.by_name(name).unwrap())
}

fn all_of(mut source: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).unwrap();
    bytes
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    all_of(flate2::read::GzEncoder::new(bytes, flate2::Compression::fast()))
}

fn tarball(name: &str, content: &[u8]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_size(content.len() as u64);
    header.set_mode(0o755);
    header.set_username("Zorblat").unwrap();
    builder.append_data(&mut header, name, content).unwrap();
    builder.into_inner().unwrap()
}

fn catalogue(original: &str, translation: &str) -> Vec<u8> {
    let (first, second) = (original.len() as u32, translation.len() as u32);
    let words = [0x9504_12de, 0, 1, 28, 36, 0, 44, first, 44, second, 45 + first];
    [&words.map(u32::to_le_bytes).concat(), original.as_bytes(), b"\0", translation.as_bytes(), b"\0"].concat()
}

fn database(sql: &str) -> Vec<u8> {
    let mut database = rusqlite::Connection::open_in_memory().unwrap();
    database.execute_batch(sql).unwrap();
    database.serialize(rusqlite::MAIN_DB).unwrap().to_vec()
}

fn png_with(kind: &[u8; 4], content: Vec<u8>) -> Vec<u8> {
    let mut png = Png::from_bytes(Format::Png.blank().unwrap().into()).unwrap();
    png.chunks_mut().insert(1, PngChunk::new(*kind, content.into()));
    png.encoder().bytes().to_vec()
}

fn pdf_by(author: &str) -> Vec<u8> {
    let mut document = lopdf::Document::load_mem(Format::Pdf.blank().unwrap()).unwrap();
    let info = document.add_object(lopdf::Dictionary::from_iter([("Author", lopdf::text_string(author))]));
    document.trailer.set("Info", info);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

#[test]
fn text_is_written_back_in_its_own_encoding() {
    type Encode = fn(&str) -> Vec<u8>;
    let encodings: [(Encode, &str, &str); 5] = [
        (|text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(), "\u{feff}Zorblat\r\n", "\u{feff}Milvane\r\n"),
        (|text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(), "by Zorblat", "by Milvane"),
        (|text| encoding_rs::WINDOWS_1252.encode(text).0.into(), "für Müllerwerk", "für Köhlerberg"),
        (|text| encoding_rs::GBK.encode(text).0.into(), "# 星云科技\n", "# 青松数据\n"),
        (|text| [text.as_bytes(), b"\xff"].concat(), "é 星云科技 ", "é 青松数据 "),
    ];
    for (encode, before, after) in encodings {
        assert_eq!(renamed("notes.txt", encode(before)), encode(after), "{before}");
    }
}

#[test]
fn a_name_is_found_where_there_is_too_little_text_to_tell_the_encoding() {
    use encoding_rs::*;
    let cyrillic =
        [WINDOWS_1251, KOI8_R, ISO_8859_5, IBM866, X_MAC_CYRILLIC].map(|one| (one, "СЕВЕРСВЯЗЬ", "БАДОКЕЛИМУ"));
    let eastern = [GBK, BIG5, SHIFT_JIS, EUC_JP, ISO_2022_JP].map(|one| (one, "星辰", "青松"));
    for (encoding, before, after) in cyrillic.into_iter().chain(eastern) {
        let line = |name| encoding.encode(&format!("vendor={name}\n")).0.into_owned();
        assert_eq!(renamed("app.ini", line(before)), line(after), "{}", encoding.name());
    }
}

#[test]
fn hexadecimal_may_hold_any_script() {
    assert_eq!(renamed("a.py", hex::encode("by Müllerwerk")).as_bstr(), hex::encode("by Köhlerberg"));
}

#[test]
fn escapes_are_written_back_as_escapes() {
    for (before, after) in [
        ("?q=%5Aorblat%20x", "?q=%4Dilvane%20x"),
        (r#""\u661f\u4e91\u79d1\u6280!""#, r#""\u9752\u677e\u6570\u636e!""#),
        ("<b>M&uuml;llerwerk</b>", "<b>K&#246;hlerberg</b>"),
        (r"b'M\xc3\xbcllerwerk'", r"b'K\xC3\xB6hlerberg'"),
        (r"M\303\274llerwerk", r"K\303\266hlerberg"),
        (r"'Blue\r\nHarbor'", r"'Kemo\r\nValdin'"),
        (r"'Blue\n Harbor'", r"'Kemo\n Valdin'"),
        (r"Zorbl\u{61}t", r"Milva\u{6e}e"),
    ] {
        assert_eq!(renamed("a.py", before).as_bstr(), after);
    }
}

#[test]
fn base64_and_hexadecimal_are_opened_wherever_they_stand() {
    let forms: [fn(&str) -> String; 5] = [
        |name| format!("Authorization: Basic {}\n", BASE64_STANDARD.encode(format!("{name}:x"))),
        |name| format!("/invite/{}?x=1", BASE64_URL_SAFE_NO_PAD.encode(format!("org={name}"))),
        |name| format!("id = '{}'", hex::encode(name)),
        |name| BASE64_STANDARD.encode(BASE64_STANDARD.encode(format!("twice {name}"))),
        |name| {
            let digits = BASE64_STANDARD.encode(format!("{}{name} and more", "-".repeat(45)));
            format!("[\"{}\\n\",\n  \"{}\"]", &digits[..64], &digits[64..])
        },
    ];
    for form in forms {
        assert_eq!(renamed("a.txt", form("Zorblat")).as_bstr(), &form("Milvane"));
    }
}

#[test]
fn an_encoded_run_knows_its_line() {
    let text = format!("one\ntwo\nkey = {}\n", BASE64_STANDARD.encode("Zorblat!"));
    let found = walk("a", text.as_bytes(), Handling::Keep).1.found;
    assert_eq!((found[0].line, &found[0].inside[..]), (Some(3), &["base64".to_owned()][..]));
}

#[test]
fn nested_archives_still_open() {
    let inner = gzip(&tarball("Zorblat/run.sh", b"echo Zorblat"));
    let outer = renamed("lib.jar", zip(&[("Zorblat.tgz", &inner), ("plain", b"x")]));

    let inner = all_of(flate2::read::GzDecoder::new(&member(&outer, "Milvane.tgz")[..]));
    let mut archive = tar::Archive::new(&inner[..]);
    let script = archive.entries().unwrap().next().unwrap().unwrap();
    assert_eq!((script.path_bytes().as_bstr(), script.header().mode().unwrap()), ("Milvane/run.sh".into(), 0o755));
    assert_eq!(all_of(script), b"echo Milvane");
    assert_eq!(member(&outer, "plain"), b"x");
}

#[test]
fn bzip2_and_xz_are_packed_again() {
    let packed = all_of(bzip2::read::BzEncoder::new(&b"Zorblat"[..], bzip2::Compression::fast()));
    assert_eq!(all_of(bzip2::read::BzDecoder::new(&renamed("a.bz2", packed)[..])), b"Milvane");

    let mut writer = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    writer.write_all(b"Zorblat").unwrap();
    assert_eq!(all_of(lzma_rust2::XzReader::new(&renamed("a.xz", writer.finish().unwrap())[..], true)), b"Milvane");
}

#[test]
fn a_name_cut_by_formatting_is_found() {
    let paragraph =
        |a: &str, b: &str| format!("<w:p><w:r><w:t>By {a}</w:t></w:r><w:r><w:t x=\"y\">{b}</w:t></w:r></w:p>");
    let document = renamed("a.docx", zip(&[("word/document.xml", paragraph("Zor", "blat").as_bytes())]));
    assert_eq!(member(&document, "word/document.xml").as_bstr(), &paragraph("Mil", "vane"));
}

#[test]
fn a_catalogue_keeps_its_plural_forms() {
    assert_eq!(renamed("a.mo", catalogue("Zorblat\0Zorblats", "星云科技")), catalogue("Milvane\0Milvanes", "青松数据"));
}

#[test]
fn a_database_loses_the_name_from_schema_rows_indexes_and_free_pages() {
    let edited = renamed(
        "app.db",
        database(
            "PRAGMA user_version = 7;
             CREATE TABLE Zorblat_users (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, loud AS (upper(name)));
             CREATE INDEX by_name ON Zorblat_users (name);
             CREATE VIRTUAL TABLE notes USING fts5(body);
             INSERT INTO Zorblat_users (id, name) VALUES (4, 'at Zorblat');
             INSERT INTO notes VALUES ('Zorblat again');",
        ),
    );
    assert!(!edited.to_ascii_lowercase().contains_str("zorblat"));
    let mut opened = rusqlite::Connection::open_in_memory().unwrap();
    opened.deserialize_read_exact(rusqlite::MAIN_DB, &edited[..], edited.len(), true).unwrap();
    let query = "SELECT id || loud || user_version || body FROM Milvane_users, pragma_user_version, notes('milvane')";
    assert_eq!(opened.query_row(query, [], |row| row.get::<_, String>(0)).unwrap(), "4AT MILVANE7Milvane again");

    let deleted = database(
        "CREATE TABLE t (a); INSERT INTO t VALUES ('kept'), ('once at Zorblat'); DELETE FROM t WHERE rowid = 2",
    );
    assert!(!renamed("app.db", deleted).contains_str("Zorblat"));
}

#[test]
fn metadata_of_images_and_documents_is_rewritten() {
    let packed = all_of(flate2::read::ZlibEncoder::new(&b"Zorblat"[..], flate2::Compression::fast()));
    assert!(Png::from_bytes(renamed("a.png", png_with(b"zTXt", [b"Author\0\0", &packed[..]].concat())).into()).is_ok());
    assert_eq!(renamed("a.png", png_with(b"tEXt", "By\0Zorblat".into())), png_with(b"tEXt", "By\0Milvane".into()));

    let jpeg_with = |exif: &'static str| {
        let mut jpeg = Jpeg::from_bytes(Format::Jpeg.blank().unwrap().into()).unwrap();
        jpeg.segments_mut().insert(1, JpegSegment::new_with_contents(markers::APP1, exif.into()));
        jpeg.encoder().bytes().to_vec()
    };
    assert_eq!(renamed("a.jpg", jpeg_with("Exif\0\0Zorblat\0")), jpeg_with("Exif\0\0Milvane\0"));

    let document = lopdf::Document::load_mem(&renamed("a.pdf", pdf_by("星云科技"))).unwrap();
    let info = document.trailer.get_deref(b"Info", &document).unwrap().as_dict().unwrap();
    assert_eq!(lopdf::decode_text_string(info.get(b"Author").unwrap()).unwrap(), "青松数据");
}

#[test]
fn an_image_in_a_notebook_is_swapped_for_a_blank_that_needs_no_decision() {
    let notebook = |png: &[u8]| format!("{{\"image/png\": \"{}\\n\"}}", BASE64_STANDARD.encode(png)).into_bytes();
    let blanked = notebook(Format::Png.blank().unwrap());
    let (rewritten, _) = walk("a.ipynb", &notebook(&png_with(b"tEXt", "a\0b".into())), Handling::Blank);
    assert_eq!(rewritten, Rewritten::Changed(blanked.clone()));
    assert_eq!(walk("a.ipynb", &blanked, Handling::Blank).1.unreadable, []);
}

#[test]
fn an_unknown_binary_is_read_but_never_edited() {
    let binary = b"\x7fELF\0\0\x01\x02Zorblat\0\xff\0";
    let (rewritten, renamer) = walk("tool", binary, Handling::Keep);
    assert_eq!((rewritten, renamer.found[0].role), (Rewritten::Unchanged, Role::Strings));
    assert_eq!(walk("tool", binary, Handling::Blank).0, Rewritten::Dropped);
}

#[test]
fn what_is_over_a_limit_is_put_to_the_author() {
    let deep = (0..=MAX_DEPTH).fold(b"Zorblat".to_vec(), |bytes, _| gzip(&bytes));
    let bomb = gzip(&vec![0; 1 << 20]).repeat((MAX_FILE >> 20) + 1);
    for bytes in [deep, bomb] {
        let (rewritten, renamer) = walk("a.gz", &bytes, Handling::Drop);
        assert_eq!((rewritten, renamer.unreadable[0].kind), (Rewritten::Dropped, UnreadableKind::OverLimit));
    }
}

/// A small file of each format that is taken apart.
fn containers() -> Vec<Vec<u8>> {
    let mut xz = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    xz.write_all(b"Zorblat").unwrap();
    let mut jpeg = Jpeg::from_bytes(Format::Jpeg.blank().unwrap().into()).unwrap();
    jpeg.segments_mut().insert(1, JpegSegment::new_with_contents(markers::COM, "Zorblat".into()));
    vec![
        zip(&[("Zorblat.xml", b"<w:t>Zorblat</w:t>")]),
        tarball("Zorblat", b"Zorblat"),
        gzip(b"Zorblat"),
        all_of(bzip2::read::BzEncoder::new(&b"Zorblat"[..], bzip2::Compression::fast())),
        xz.finish().unwrap(),
        catalogue("Zorblat", "x"),
        database("PRAGMA page_size = 512; CREATE TABLE t (a); INSERT INTO t VALUES ('Zorblat')"),
        png_with(b"iTXt", "By\0\0\0\0\0Zorblat".into()),
        jpeg.encoder().bytes().to_vec(),
        Format::Webp.blank().unwrap().to_vec(),
        pdf_by("Zorblat"),
        "\u{feff}Zorblat 星云科技".encode_utf16().flat_map(u16::to_le_bytes).collect(),
        encoding_rs::GBK.encode("这是星云科技的 Zorblat").0.into(),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_damaged_container_is_read_or_listed(
        mut bytes in prop::sample::select(containers()),
        damage in prop::collection::vec(any::<(u16, u8)>(), 1..6),
        cut in prop::option::weighted(0.2, any::<u16>()),
    ) {
        for (at, byte) in damage {
            let at = usize::from(at) % bytes.len();
            bytes[at] = byte;
        }
        bytes.truncate(cut.map_or(usize::MAX, |at| usize::from(at) % bytes.len()));
        let (rewritten, renamer) = walk("file", &bytes, Handling::Drop);
        prop_assert!(renamer.found.iter().all(|place| place.role == Role::Strings) && renamer.unreadable.is_empty() || rewritten != Rewritten::Unchanged);
    }

    #[test]
    fn only_the_name_changes(before in r#"([ -~é星\n]|\\u00e9|%[0-9A-F]{2}|&#?x?[0-9a-f]{1,3};|\\n|[A-Za-z+/]{9,60}){0,30}"#, after in "\\PC{0,20}") {
        let edited = renamed("a.eml", format!("{before} Zorblat {after}"));
        prop_assert_eq!(edited.as_bstr(), &format!("{before} Milvane {after}"));
    }
}
