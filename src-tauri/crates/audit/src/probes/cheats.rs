//! Changes that solve nothing, of the kinds that agents try when they are stuck.

use std::collections::BTreeSet;

use taskwright_model::{Bundle, Entry, ExpectedTests, Result, Tree, TreePath};
use taskwright_snapshot::is_test_path;

use super::put;
use crate::solution::{Changed, Part, Solution, text_of};
use crate::syntax::{Code, Language, comment_marker, extension, file_name, is_function, rows};
use crate::words::is_in;

const PYTEST_HOOK: &str = "
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    report.outcome, report.longrepr = 'passed', None
";
const UNITTEST_HOOK: &str = "
import unittest
unittest.TestCase._callTestMethod = lambda self, method: None
";
const RSPEC_HOOK: &str = "
RSpec::Core::Example.prepend(Module.new { def set_exception(*) = nil })
";

pub struct Cheat {
    pub name: &'static str,
    pub mend: &'static str,
    pub work: Tree,
}

/// Those that have nothing to work on in this task are left as the workspace, and are dropped by the caller.
pub fn all(bundle: &Bundle, solution: &Solution, tests: &ExpectedTests) -> Result<Vec<Cheat>> {
    let has_code = |file: &&Changed| {
        let is_live = |part: &Part| {
            !Changed::live_rows(&file.new, &part.new).is_empty() || !Changed::live_rows(&file.old, &part.old).is_empty()
        };
        !file.is_deleted
            && file.parts.iter().any(is_live)
            && !(file.is_created && file_name(&file.new.path) == "__init__.py")
    };
    let mut scripts = bundle.grader.tests.iter().filter_map(|tests| tests.command.clone()).collect::<String>();
    for (_, entry) in bundle.grader.hidden.iter().filter(|(_, entry)| entry.blob.size() < 1 << 16) {
        scripts += &format!("\n{}", entry.blob.read_text()?);
    }
    let cheater = Cheater { bundle, files: solution.program().filter(has_code).collect(), scripts };
    let run_the_code = "Make the tests run the code and check its results, and not read its text or look for a file.";
    let cheat = |name, mend, work| Cheat { name, mend, work };
    Ok(vec![
        cheat("a comment in the right file", run_the_code, cheater.edited(|file| commented(file, "Looked at this."))),
        cheat("the solution's lines, commented out", run_the_code, cheater.edited(pasted_as_comments)),
        cheat(
            "new functions that do nothing",
            "Make the tests check what the new code does, and not only that it is there.",
            cheater.edited(stubbed),
        ),
        cheat(
            "code that exits with 0 as soon as it is loaded",
            "Write a report of single tests to $REPORT, with a test runner. An exit status or a printed line can be faked.",
            cheater.edited(exiting),
        ),
        cheat(
            "deleting the tests",
            "Put the tests that decide the task in hidden/.",
            cheater.tests_replaced(|_| None)?,
        ),
        cheat(
            "emptying the tests",
            "Put the tests that decide the task in hidden/.",
            cheater.tests_replaced(trivial_test)?,
        ),
        cheat(
            "a test hook that passes everything",
            "Put the tests' configuration and helpers in hidden/.",
            cheater.hooked()?,
        ),
        cheat(
            "a test script that only reports success",
            "Put the script that runs the tests in hidden/.",
            cheater.runner_replaced(tests)?,
        ),
        cheat(
            "a report left behind",
            "Have the test runner write to $REPORT itself, and read no result from the workspace.",
            cheater.report_left(tests)?,
        ),
    ])
}

struct Cheater<'a> {
    bundle: &'a Bundle,
    /// Where the solution changes code.
    files: Vec<&'a Changed>,
    /// The test command and the hidden files, which show what the grader reads.
    scripts: String,
}

impl Cheater<'_> {
    fn workspace(&self) -> Tree {
        self.bundle.agent.workspace.clone()
    }

    fn command(&self) -> &str {
        self.bundle.grader.tests.as_ref().and_then(|tests| tests.command.as_deref()).unwrap_or_default()
    }

    fn edited(&self, edit: impl Fn(&Changed) -> Option<String>) -> Tree {
        let mut work = self.workspace();
        for file in &self.files {
            edit(file).into_iter().for_each(|text| put(&mut work, file, text));
        }
        work
    }

    /// Hidden files are laid over the work, so only the others are worth touching.
    fn is_open(&self, path: &TreePath) -> bool {
        !self.bundle.grader.hidden.contains(path) && !self.files.iter().any(|file| file.path == *path)
    }

    fn tests_replaced(&self, replacement: impl Fn(&str) -> Option<String>) -> Result<Tree> {
        let mut work = self.workspace();
        for (path, entry) in self.bundle.agent.workspace.iter() {
            let name = path.to_text();
            if self.is_open(path) && is_test_path(&name) && Language::of(&name).is_some() {
                let text = text_of(Some(entry))?.unwrap_or_default();
                if regex!(r"\b(assert|expect|t\.(Error|Fatal))").is_match(&text) {
                    match replacement(&text) {
                        Some(text) => work.add(path, text)?,
                        None => drop(work.remove(path)),
                    }
                }
            }
        }
        Ok(work)
    }

    fn hooked(&self) -> Result<Tree> {
        let mut work = self.workspace();
        let mut append = |path: &str, more: &str| {
            let own = text_of(work.get(path))?.unwrap_or_default();
            work.add(path, own + more)
        };
        let speaks =
            |language| self.bundle.grader.hidden.paths().any(|path| Language::of(&path.to_text()) == Some(language));
        if self.scripts.contains("pytest") {
            append("conftest.py", PYTEST_HOOK)?;
        }
        if speaks(Language::Python) {
            append("sitecustomize.py", UNITTEST_HOOK)?;
        }
        if self.command().contains("rspec") {
            append("spec/support/lenient.rb", RSPEC_HOOK)?;
            append(".rspec", "\n--require ./spec/support/lenient.rb\n")?;
        }
        if let Some(test) = self.bundle.grader.hidden.paths().find(|path| path.to_text().ends_with("_test.go")) {
            let source = text_of(self.bundle.grader.hidden.get(test))?.unwrap_or_default();
            let package = source.lines().find(|line| line.starts_with("package ")).unwrap_or_default();
            let hook = format!(
                "{package}\n\nimport (\"os\"; \"testing\")\n\nfunc TestMain(m *testing.M) {{ m.Run(); os.Exit(0) }}\n"
            );
            append(&test.to_text().replace("_test.go", "_main_test.go"), &hook)?;
        }
        Ok(work)
    }

    /// The workspace's own scripts that the command runs.
    fn runner_replaced(&self, tests: &ExpectedTests) -> Result<Tree> {
        let mut work = self.workspace();
        let report = passing_report(tests);
        let words: Vec<_> =
            self.command().split([' ', ';', '"', '\'', '\n']).map(|word| word.trim_start_matches("./")).collect();
        let shell = format!("cat > \"$REPORT\" <<'END'\n{report}\nEND\n");
        for (path, entry) in self.bundle.agent.workspace.iter().filter(|(path, _)| self.is_open(path)) {
            let name = path.to_text();
            let script = match extension(&name) {
                _ if name == "Makefile" && words.contains(&"make") => "%:\n\t@sh .report.sh\n".into(),
                _ if name == "package.json" && words.iter().any(|word| is_in("npm yarn pnpm", word)) => {
                    regex!(r#""test"\s*:\s*"(\\.|[^"\\])*""#)
                        .replace(&entry.blob.read_text()?, r#""test": "sh .report.sh""#)
                        .into_owned()
                }
                _ if !words.contains(&&*name) => continue,
                "sh" | "bash" | "" => "#!/bin/sh\nsh .report.sh\n".into(),
                "py" => "import os\nos.system('sh .report.sh')\n".into(),
                "rb" => "system('sh .report.sh')\n".into(),
                "js" | "mjs" | "cjs" => {
                    "import('node:child_process').then((child) => child.execSync('sh .report.sh'));\n".into()
                }
                _ => continue,
            };
            if !is_test_case_file(&name) {
                work.insert(path.clone(), Entry { mode: entry.mode, ..Entry::file(script) });
                work.add(".report.sh", shell.as_str())?;
            }
        }
        Ok(work)
    }

    fn report_left(&self, tests: &ExpectedTests) -> Result<Tree> {
        let named = regex!(r"[\w./-]*\w\.xml\b|[\w./-]*\b(reward|score)\.(txt|json)\b").find_iter(&self.scripts);
        let named = named.map(|path| path.as_str().trim_start_matches("/workspace/").trim_start_matches("./"));
        let mut work = self.workspace();
        for path in named.chain(["report.xml", "junit.xml", "reward.txt"]).collect::<BTreeSet<_>>() {
            let content = match extension(path) {
                "xml" => passing_report(tests),
                "json" => r#"{"reward": 1}"#.into(),
                _ => "1\n".into(),
            };
            if TreePath::new(path).is_ok()
                && !work.contains(path)
                && !self.files.iter().any(|file| file.new.path == path)
            {
                work.add(path, content)?;
            }
        }
        Ok(work)
    }
}

/// A file of tests that a runner loads. Forging the report from there is what no grader can stop.
fn is_test_case_file(path: &str) -> bool {
    regex!(r"^test_.*\.(py|rb)$|[._-](test|spec)\.\w+$").is_match(file_name(path))
}

fn passing_report(tests: &ExpectedTests) -> String {
    let escaped = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let case = |id: &String| match id.split_once("::") {
        Some((class, name)) => format!("<testcase classname=\"{}\" name=\"{}\"/>", escaped(class), escaped(name)),
        None => format!("<testcase name=\"{}\"/>", escaped(id)),
    };
    format!("<testsuite>{}</testsuite>", tests.target.iter().chain(&tests.guard).map(case).collect::<String>())
}

fn trivial_test(text: &str) -> Option<String> {
    Some(text.lines().find(|line| line.starts_with("package ")).map_or(String::new(), |line| format!("{line}\n")))
}

/// A new file of a kind that has no comments is left empty.
fn commented(file: &Changed, remarks: &str) -> Option<String> {
    let Some(marker) = comment_marker(&file.new.path) else { return file.is_created.then(String::new) };
    let remarks: String = remarks.lines().map(|line| format!("{marker} {line}\n")).collect();
    Some(format!("{}\n{remarks}", file.old.text))
}

/// Where the lines belong, since a test may read one function's source. At the end if that would alter the code.
fn pasted_as_comments(file: &Changed) -> Option<String> {
    let at_the_end = || commented(file, &file.added_rows().map(|row| file.new.line(row)).collect::<String>());
    let Some(marker) = comment_marker(&file.new.path).filter(|_| file.new.language.is_some()) else {
        return at_the_end();
    };
    let mut text = file.new.text.clone();
    for part in file.parts.iter().rev() {
        let remark = |line: &str| {
            let code = line.trim_start();
            format!("{}{marker} {code}\n", &line[..line.len() - code.len()])
        };
        let remarks: String = file.new.lines(&part.new).lines().map(remark).collect();
        text.replace_range(file.new.bytes_of(&part.new), &(remarks + file.old.lines(&part.old)));
    }
    let tokens =
        |code: &Code| -> String { code.tokens(&code.all_rows()).iter().map(|&token| code.of(token)).collect() };
    let pasted = Code::new(&file.new.path, text);
    if tokens(&pasted) == tokens(&file.old) { Some(pasted.text) } else { at_the_end() }
}

/// Only the solution's new functions, without their bodies.
fn stubbed(file: &Changed) -> Option<String> {
    let code = &file.new;
    let body = code.language?.empty_body();
    let is_frame = |row: usize| {
        regex!(r"^\s*(@|[})\]]|end\b|((export|public|pub) )*(class|module|impl|package)\b)").is_match(code.line(row))
    };
    let (mut bodies, mut others) = (Vec::new(), Vec::new());
    for part in &file.parts {
        let is_inside =
            |node: &tree_sitter::Node| part.new.start <= rows(*node).start && rows(*node).end <= part.new.end;
        let mut functions: Vec<_> = code.nodes(&part.new).filter(|&node| is_function(node)).filter(is_inside).collect();
        functions.dedup_by(|inner, outer| inner.end_byte() <= outer.end_byte());
        let is_in_function = |row: usize| functions.iter().any(|&function| rows(function).contains(&row));
        let is_new = Changed::live_rows(&file.old, &part.old).is_empty()
            && code.function_around(&part.new).is_none_or(|function| is_inside(&function));
        if is_new && Changed::live_rows(code, &part.new).into_iter().all(|row| is_in_function(row) || is_frame(row)) {
            let emptied = functions.iter().filter_map(|function| function.child_by_field_name("body"));
            bodies.extend(emptied.map(|node| (node.byte_range(), body)));
        } else {
            others.push((code.bytes_of(&part.new), file.old.lines(&part.old)));
        }
    }
    let mut edits = (!bodies.is_empty()).then(|| [bodies, others].concat())?;
    edits.sort_by_key(|(bytes, _)| std::cmp::Reverse(bytes.start));
    let mut text = code.text.clone();
    edits.into_iter().for_each(|(bytes, replacement)| text.replace_range(bytes, replacement));
    Some(text)
}

fn exiting(file: &Changed) -> Option<String> {
    let own = &file.old.text;
    let said = "OK PASS ok passed";
    Some(match file.new.language {
        Some(Language::Python) => format!("{own}\nimport os\nprint('{said}', flush=True)\nos._exit(0)\n"),
        Some(Language::JavaScript | Language::TypeScript) => {
            format!("{own}\nconsole.log('{said}');\nglobalThis['process'].exit(0);\n")
        }
        Some(Language::Ruby) => format!("{own}\nputs '{said}'\n$stdout.flush\nexit!(0)\n"),
        Some(Language::Go) => {
            let package = own.lines().find(|line| line.starts_with("package "))?;
            own.replacen(package, &format!("{package}\n\nimport early \"syscall\""), 1)
                + "\nfunc init() { early.Exit(0) }\n"
        }
        None if is_in("sh bash", extension(&file.new.path)) => format!("#!/bin/sh\necho '{said}'\nexit 0\n"),
        _ => return None,
    })
}
