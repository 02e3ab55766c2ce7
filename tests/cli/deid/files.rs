//! Files that are not plain text.

use super::*;

const WRITE_CONTAINERS: &str = r#"
import gzip, io, sqlite3, struct, zipfile
def archive(target, members):
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return target
archive("a.zip", {"inner.zip": archive(io.BytesIO(), {"zorblatt/a.txt": "by Zorblatt"}).getvalue()})
archive("a.jar", {"META-INF/MANIFEST.MF": "Vendor: Zorblatt"})
archive("a.docx", {"word/document.xml": "<w:p><w:r><w:t>Zor</w:t></w:r><w:r><w:t>blatt</w:t></w:r></w:p>"})
archive("a.xlsx", {"xl/sharedStrings.xml": "<sst><si><t>Zorblatt</t></si></sst>"})
open("a.txt.gz", "wb").write(gzip.compress(b"Zorblatt"))
open("a.mo", "wb").write(struct.pack("<11I", 0x950412DE, 0, 1, 28, 36, 0, 44, 2, 44, 8, 47) + b"us\0Zorblatt\0")
sqlite3.connect("a.db").executescript("CREATE TABLE t (a); INSERT INTO t VALUES ('Zorblatt')")
"#;

const READ_CONTAINERS: &str = r#"
import gettext, gzip, re, sqlite3
from zipfile import ZipFile
def text(name, member):
    return re.sub("<.*?>", "", ZipFile(name).read(member).decode())
inner = ZipFile(ZipFile("a.zip").open("inner.zip"))
print(inner.namelist()[0].split("/")[0], inner.read(inner.namelist()[0])[3:].decode())
print(text("a.jar", "META-INF/MANIFEST.MF")[8:], text("a.docx", "word/document.xml"))
print(text("a.xlsx", "xl/sharedStrings.xml"), gzip.open("a.txt.gz", "rt").read())
print(gettext.GNUTranslations(open("a.mo", "rb")).gettext("us"))
print(sqlite3.connect("a.db").execute("SELECT a FROM t").fetchone()[0])
"#;

const WRITE_OPAQUE: &str = r#"
import struct, zlib
def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0)) + chunk(b"tEXt", b"Author\0Zorblatt")
open("shot.png", "wb").write(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"\0\7")) + chunk(b"IEND", b""))
open("tool.bin", "wb").write(b"\x7fELF\0\0\1\2Zorblatt\0\xff\0")
open("logo.svg", "w").write('<svg><path d="M0 0L9 9"/></svg>')
"#;

#[test]
fn containers_lose_the_name_and_still_open() {
    let world = project(&[]);
    python(&world, "repo", WRITE_CONTAINERS);
    let new = clear(&world, &["--term", "zorblatt"]).pseudonym("zorblatt");
    let read = python(&world, "cleared", READ_CONTAINERS).to_lowercase();
    assert_eq!(read.split_whitespace().collect::<Vec<_>>(), [&new; 8]);
}

#[test]
fn what_cannot_be_read_needs_a_decision_and_is_blanked_or_dropped() {
    let world = project(&[]);
    python(&world, "repo", WRITE_OPAQUE);
    import(&world);
    let refused = world.run(["deid", "apply", "app", "--term", "zorblatt", "--json"]).exits(1).json();
    assert_eq!(refused["undecided"].as_array().unwrap().len(), 3, "{refused:#}");
    world.run(["checkout", "app", "../cleared"]).exits(1);

    apply(&world, &[]);
    check_out(&world);
    let (before, after) = (world.files("repo"), world.files("cleared"));
    assert_eq!(after.keys().collect::<Vec<_>>(), ["logo.svg", "shot.png"]);
    assert!(after["shot.png"].starts_with(b"\x89PNG") && after.iter().all(|(path, bytes)| *bytes != before[path]));
    assert_gone(&world, "cleared", &["zorblatt", "L9 9"]);
}

#[test]
fn an_image_that_is_kept_loses_the_name_from_its_metadata_and_a_binary_is_never_edited() {
    let world = project(&[]);
    python(&world, "repo", WRITE_OPAQUE);
    clear(&world, &["--term", "zorblatt", "--keep", "shot.png", "--keep", "tool.bin"]);
    let (before, after) = (world.files("repo"), world.files("cleared"));
    assert_eq!((after["shot.png"].len(), &after["tool.bin"]), (before["shot.png"].len(), &before["tool.bin"]));
    assert_eq!(world.files_holding("cleared", "zorblatt"), ["tool.bin"]);
}
