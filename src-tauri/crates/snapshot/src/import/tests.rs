//! Real repositories and archives, made by the real programs.

use std::path::Path;
use std::process::Command;

use taskwright_library::Store;
use taskwright_model::{ErrorCode, FileMode, Host, Job, Result};
use tempfile::TempDir;

use super::*;
use crate::{Repository, Selection, promising_commits};

/// `repo NAME [OPTIONS]` makes a repository and enters it; `save MESSAGE` commits everything.
const PRELUDE: &str = r#"
    export GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_NAME="Quilla Fenmarsh" GIT_AUTHOR_EMAIL=quilla@fenmarsh-works.net
    export GIT_COMMITTER_NAME="$GIT_AUTHOR_NAME" GIT_COMMITTER_EMAIL="$GIT_AUTHOR_EMAIL"
    git config --global protocol.file.allow always
    repo() { git init -q -b main "$@" && cd "$1"; }
    save() { git add -A && git commit -qm "$1"; }
"#;

struct Scene(TempDir);

impl Scene {
    fn of(script: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let mut bash = Command::new("bash");
        bash.args(["-euc", &format!("{PRELUDE}\n{script}")]).current_dir(&dir).env_clear();
        let output = bash.envs(&host().env).env("HOME", dir.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Self(dir)
    }

    fn take(&self, path: &str, wanted: &Wanted) -> Result<Taken> {
        let scratch = tempfile::tempdir_in(&self.0).unwrap().keep();
        let store = Store::new(self.0.path().join("store"));
        Place::find(&self.0.path().join(path), &host())?.take(wanted, &store, &scratch, &Job::silent())
    }

    fn import(&self, path: &str) -> Imported {
        self.take(path, &Wanted::default()).unwrap().imported
    }

    fn repository(&self, path: &str) -> Repository {
        Repository::at(&self.0.path().join(path), &host()).unwrap()
    }
}

fn host() -> Host {
    Host { env: [("PATH".to_owned(), std::env::var("PATH").unwrap())].into(), ..Host::default() }
}

fn paths(imported: &Imported) -> Vec<String> {
    imported.tree.paths().map(ToString::to_string).collect()
}

fn left_out(imported: &Imported) -> Vec<&str> {
    imported.left_out.iter().map(|left| left.path.as_str()).collect()
}

fn text(imported: &Imported, path: &str) -> String {
    imported.tree.get(path).unwrap().blob.read_text().unwrap()
}

fn at(revision: &str) -> Wanted {
    Wanted { revision: Some(revision.into()), ..Wanted::default() }
}

/// Git makes reftable repositories from release 2.45 on. An older one can still make the extension that git2 refuses.
#[test]
fn reftable_and_sha256_repositories_import_with_their_history() {
    for format in ["--ref-format=reftable", "--object-format=sha256"] {
        let scene = Scene::of(&format!(
            "repo r {format} || repo r --object-format=sha256
             mkdir src; echo 1 >src/a; save one; git tag -a v1.0 -m v1.0; echo 2 >src/a; save two"
        ));
        assert_eq!(text(&scene.import("r"), "src/a"), "2\n");
        assert_eq!(text(&scene.take("r", &at("v1.0")).unwrap().imported, "src/a"), "1\n");
        scene.repository("r").copy_history(&scene.0.path().join("kept"), &Job::silent()).unwrap();
        let kept = scene.repository("kept");
        assert_eq!(kept.version_tag(&kept.commit("main").unwrap()).unwrap().as_deref(), Some("v1.0"));
        let history = kept.history(None, &Job::silent()).unwrap();
        assert_eq!((history.commit_ids.len(), history.people[0].name.as_str()), (2, "Quilla Fenmarsh"));
    }
}

#[test]
fn shallow_bare_borrowing_and_worktree_clones_import() {
    let scene = Scene::of(
        r#"repo r; echo 1 >a; save one; echo 2 >a; save two; git worktree add -q ../linked HEAD~1; git bundle create -q ../r.bundle --all
           cd ..; git clone -q --depth 1 "file://$PWD/r" shallow; git clone -q --bare r bare.git; git clone -q --shared r borrowing"#,
    );
    for (path, content) in
        [("shallow", "2\n"), ("bare.git", "2\n"), ("borrowing", "2\n"), ("r.bundle", "2\n"), ("linked", "1\n")]
    {
        assert_eq!(text(&scene.import(path), "a"), content, "{path}");
    }
    let shallow = scene.repository("shallow");
    assert!(shallow.parent_of(&shallow.commit("HEAD").unwrap()).unwrap_err().hint.unwrap().contains("--deepen"));
}

#[test]
fn a_partial_clone_lists_what_it_lacks_and_fetches_nothing() {
    for format in ["sha1", "sha256"] {
        let scene = Scene::of(&format!(
            r#"repo r --object-format={format}; echo 1 >a; echo 2 >b; save one; git config uploadpack.allowFilter true
               cd ..; git clone -q --no-checkout --filter=blob:none "file://$PWD/r" partial"#
        ));
        let packs = || std::fs::read_dir(scene.0.path().join("partial/.git/objects/pack")).unwrap().count();
        let before = packs();
        let error = scene.take("partial", &Wanted::default()).err().unwrap();
        assert!(error.message.contains("missing 2 files") && error.message.ends_with("a, b"), "{error}");
        assert_eq!(packs(), before);
    }
}

#[test]
fn attributes_hooks_filters_and_settings_change_nothing_and_never_run() {
    for format in ["sha1", "sha256"] {
        let scene = Scene::of(&format!(
            r#"repo r --object-format={format}; mkdir tests; printf 'a\nb\n' >tests/t; printf 'dos\r\n' >dos; echo '$Format:%H$ $Id$' >v; save one
               printf 'tests/ export-ignore\nv export-subst ident\n* filter=mark diff=mark\n' >.gitattributes; git add .gitattributes; git commit -qm two
               printf '#!/bin/sh\ntouch "%s/ran"\n' "$HOME" >../mark; chmod +x ../mark; mkdir -p .git/hooks; touch -d tomorrow v dos
               for hook in post-checkout post-index-change reference-transaction; do cp ../mark .git/hooks/$hook; done
               for key in filter.mark.smudge filter.mark.clean diff.mark.textconv core.fsmonitor core.pager; do git config $key "$HOME/mark"; done
               git config core.autocrlf true"#
        ));
        let imported = scene.import("r");
        assert_eq!(
            ["tests/t", "dos", "v"].map(|path| text(&imported, path)),
            ["a\nb\n", "dos\r\n", "$Format:%H$ $Id$\n"]
        );
        scene.take("r", &Wanted { uncommitted: true, ..Wanted::default() }).unwrap();
        assert!(!scene.0.path().join("ran").exists());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_and_links_arrive_alike_from_a_commit_a_folder_and_a_tarball() {
    let scene = Scene::of(
        r"mkdir f; cd f; mkdir $'caf\xe9'; echo 1 >$'caf\xe9/a'; echo 2 >Config.xml; echo 3 >config.xml; echo 4 >run; chmod +x run
          ln -s nowhere dangling; ln -s loop loop; ln -s ../outside out; ln -s . here; ln -s here/.. sly; echo secret >../outside
          cd ..; tar czf f.tgz f; cp -a f r; repo r; save one",
    );
    let from_commit = scene.import("r");
    assert!(from_commit.tree.contains(b"caf\xe9/a") && from_commit.tree.len() == 9);
    assert_eq!(from_commit.tree.get("run").unwrap().mode, FileMode::Executable);
    assert_eq!(
        (from_commit.tree.get("out").unwrap().mode, &*text(&from_commit, "out")),
        (FileMode::Link, "../outside")
    );
    let starts: Vec<_> = from_commit.warnings.iter().map(|warning| &warning[..14]).collect();
    assert_eq!(starts, ["The link `out`", "The link `sly`", "`Config.xml` a"]);
    for other in ["f", "f.tgz"].map(|path| scene.import(path)) {
        assert_eq!((&other.tree, &other.warnings), (&from_commit.tree, &from_commit.warnings));
    }
}

#[test]
fn lfs_files_are_filled_and_submodules_inlined_or_named_as_missing() {
    let scene = Scene::of(
        r#"for name in filled empty; do (repo $name; echo "pinned $name" >lib; save one); done
           repo r; for name in filled empty; do git submodule add -q ../$name vendor/$name; done
           for name in here gone; do
             id=$(echo $name | sha256sum | cut -c1-64); printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 5\n' $id >$name.bin
             [ $name = gone ] || { mkdir -p .git/lfs/objects/${id:0:2}/${id:2:2}; echo $name >.git/lfs/objects/${id:0:2}/${id:2:2}/$id; }
           done
           save one; git submodule deinit -q -f vendor/empty; rm -rf .git/modules/vendor/empty; cd vendor/filled; echo later >lib; save two"#,
    );
    scene.repository("r").copy_history(&scene.0.path().join("kept"), &Job::silent()).unwrap();
    for imported in ["r", "kept"].map(|path| scene.import(path)) {
        assert_eq!([text(&imported, "here.bin"), text(&imported, "vendor/filled/lib")], ["here\n", "pinned filled\n"]);
        assert_eq!(left_out(&imported), ["gone.bin", "vendor/empty/"]);
    }
}

#[test]
fn an_archive_loses_finder_litter_its_wrapper_and_entries_that_leave() {
    let scene = Scene::of(
        r#"python3 - <<'END'
import io, tarfile, zipfile
names = ["app-1/README", "app-1/src/a.py", "app-1/.DS_Store", "__MACOSX/app-1/._README", "../x", "/etc/y", "app-1/../../z"]
with zipfile.ZipFile("a.zip", "w") as archive:
    for name in names: archive.writestr(zipfile.ZipInfo(name), "text")
for kind in ["", "gz", "bz2", "xz"]:
    with tarfile.open(f"a.tar{kind}", f"w:{kind}") as archive:
        link = tarfile.TarInfo("app-1/out"); link.type = tarfile.SYMTYPE; link.linkname = "/tmp"; archive.addfile(link)
        for name in names + ["app-1/out/through"]:
            member = tarfile.TarInfo(name); member.size = 4; archive.addfile(member, io.BytesIO(b"text"))
END
           head -c 100 a.zip >cut.zip"#,
    );
    let zip = scene.import("a.zip");
    assert_eq!(paths(&zip), ["README", "src/a.py"]);
    assert_eq!(left_out(&zip), ["../x", "/etc/y", "__MACOSX/", "app-1/../../z", "app-1/.DS_Store"]);
    for tar in ["a.tar", "a.targz", "a.tarbz2", "a.tarxz"].map(|path| scene.import(path)) {
        assert_eq!(paths(&tar), ["README", "out", "src/a.py"]);
        assert!(left_out(&tar).contains(&"out/through"));
    }
    assert!(scene.take("cut.zip", &Wanted::default()).err().unwrap().message.contains("cannot be unpacked"));
}

#[test]
fn a_damaged_archive_is_imported_or_refused_with_its_cause() {
    let scene = Scene::of(
        r#"mkdir app damaged && seq 40 >app/a.txt && touch -d 2020-01-01 app/a.txt app && python3 - <<'END'
import random, shutil
random.seed(5)
for kind in ["zip", "tar", "gztar", "bztar", "xztar"]:
    whole = open(shutil.make_archive("a", kind, base_dir="app"), "rb").read()
    for number in range(60):
        damaged = bytearray(whole)
        damaged[random.randrange(min(len(whole), 2000))] = random.randrange(256)
        open(f"damaged/{kind}{number}", "wb").write(damaged if number % 4 else damaged[: random.randrange(len(whole))])
END"#,
    );
    for file in std::fs::read_dir(scene.0.path().join("damaged")).unwrap() {
        if let Err(error) = scene.take(file.unwrap().path().to_str().unwrap(), &Wanted::default()) {
            assert!(error.code != ErrorCode::Internal && error.hint.is_some(), "{error:?}");
        }
    }
}

#[test]
fn an_archive_of_a_checkout_brings_its_history() {
    let scene = Scene::of("repo r; echo 1 >a; save one; echo 2 >a; cd ..; tar cf r.tar r");
    let taken = scene.take("r.tar", &Wanted::default()).unwrap();
    assert_eq!((&*text(&taken.imported, "a"), taken.commit.unwrap().subject()), ("2\n", "one"));
    assert_eq!(left_out(&taken.imported), [".git/"]);
}

#[test]
fn limits_refuse_before_anything_is_read() {
    let scene = Scene::of(
        r#"mkdir large deep; echo 1 >large/a; truncate -s 1T large/dump; mkdir -p deep/$(printf 'd/%.0s' {1..102})
           python3 -c 'import tarfile; m = tarfile.TarInfo("zeros"); m.size = 1 << 32; open("bomb.tar", "wb").write(m.tobuf())'"#,
    );
    for path in ["large", "deep", "bomb.tar"] {
        assert_eq!(scene.take(path, &Wanted::default()).err().unwrap().code, ErrorCode::Limit, "{path}");
    }
    let selection = Selection { exclude: vec!["dump".into()], ..Selection::default() };
    assert_eq!(paths(&scene.take("large", &Wanted { selection, ..Wanted::default() }).unwrap().imported), ["a"]);
}

#[test]
fn uncommitted_work_is_listed_or_taken() {
    let scene = Scene::of(
        "repo r; echo '*.log' >.gitignore; echo 1 >a; echo 1 >kept.log; git add -f kept.log; save one
         echo 22 >a; echo 1 >new; echo 1 >debug.log",
    );
    let committed = scene.import("r");
    assert_eq!((left_out(&committed), &*text(&committed, "a")), (vec!["a", "debug.log", "new"], "1\n"));
    let current = scene.take("r", &Wanted { uncommitted: true, ..Wanted::default() }).unwrap().imported;
    assert_eq!(paths(&current), [".gitignore", "a", "kept.log", "new"]);
    assert_eq!((left_out(&current), &*text(&current, "a")), (vec!["debug.log"], "22\n"));
}

#[test]
fn part_of_a_monorepo_is_taken_and_the_rest_accounted_for() {
    let scene = Scene::of(
        "repo r; mkdir -p pkg/a/{src,docs} pkg/b; touch README pkg/a/src/{x.py,x.md} pkg/a/docs/{1,2} pkg/b/y; save one",
    );
    let selection =
        Selection { folder: None, include: vec!["src".into()], exclude: vec!["*.md".into(), "typo".into()] };
    for uncommitted in [false, true] {
        let wanted = Wanted { selection: selection.clone(), uncommitted, ..Wanted::default() };
        let imported = scene.take("r/pkg/a", &wanted).unwrap().imported;
        assert_eq!(paths(&imported), ["src/x.py"]);
        assert_eq!(left_out(&imported), ["../../README", "../../pkg/b/", "docs/", "src/x.md"]);
        assert_eq!(imported.warnings, ["The glob `typo` matches nothing."]);
    }
}

#[test]
fn a_fix_with_tests_ranks_first_and_commits_without_tests_are_not_offered() {
    let scene = Scene::of(
        "repo r; mkdir tests; seq 9 >a.py; seq 3 >tests/test_a.py; save start
         seq 5 30 >a.py; seq 12 >tests/test_a.py; save 'Fix the rounding of refunds'
         seq 40 >a.py; save 'Add an option'
         seq 41 >a.py; seq 13 >tests/test_a.py; save 'Mend a typo'",
    );
    let repository = scene.repository("r");
    let ranked =
        promising_commits(&repository, &repository.commit("HEAD").unwrap(), &Selection::default(), &Job::silent());
    let subjects: Vec<_> = ranked.unwrap().into_iter().map(|suggestion| suggestion.commit.subject).collect();
    assert_eq!(subjects, ["Fix the rounding of refunds", "Mend a typo"]);
}

#[test]
fn an_address_never_shows_its_password() {
    let place = Place::find(Path::new("https://pat:hunter2@git.example.com/team/ledger.git"), &host()).unwrap();
    assert_eq!((&*place.location, &*place.suggested_name()), ("https://git.example.com/team/ledger.git", "ledger"));
}
