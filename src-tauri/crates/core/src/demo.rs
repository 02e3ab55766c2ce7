//! The whole job on a made-up company's repository, with the scripted model as agents and judge.

use std::path::{Path, PathBuf};

use git2::{IndexAddOption, Repository, Signature, Time};
use include_dir::{Dir, include_dir};
use serde::Serialize;
use taskwright_library::{Home, files, folder};
use taskwright_model::{
    AgentSettings, At, Digest, Error, ErrorCode, Host, Job, JudgeSettings, Result, SCRIPTED_PROVIDER, TaskFile,
    TaskStatus, Tree,
};
use taskwright_validate::ValidateRequest;

use crate::Studio;
use crate::studio::deid::ApplyRequest;
use crate::studio::export::{Allowance, ExportRequest};
use crate::studio::shelf::built_in_tree;
use crate::studio::sources::ImportRequest;
use crate::studio::task_from_source::NewTask;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/demo");

const COMPANY: &str = "Quillfeather";
const SOURCE: &str = "shipping";
const TASK: &str = "short-invoices";
const AGENTS: [&str; 3] = ["scripted-careful", "scripted-hasty", "scripted-silent"];
const TAGS: [(&str, &str); 8] = [
    ("role", "pm"),
    ("category", "bug-fix"),
    ("intent", "fix"),
    ("edit_mode", "modify"),
    ("surface", "backend"),
    ("complexity", "L2"),
    ("difficulty", "easy"),
    ("origin", "synthetic"),
];

#[derive(Debug, Serialize)]
pub struct Demo {
    pub studio: PathBuf,
    /// The demo's own vault and repository, which keep its names out of the user's vault.
    pub home: PathBuf,
    pub names_removed: usize,
    pub task: TaskStatus,
    pub export: PathBuf,
}

/// Makes `dir` a studio with one validated task, and exports that task to `dir/export`.
pub fn run(dir: &Path, home: &Home, host: &Host, job: &Job) -> Result<Demo> {
    if dir.is_file() || !files::names_in(dir)?.is_empty() {
        let taken = Error::new(ErrorCode::AlreadyExists, "is not an empty folder").in_file(dir);
        return Err(taken.hint("Name a new folder for the demo."));
    }
    let absolute = std::path::absolute(dir).at(dir)?;
    let own_home = home.root().join("demo").join(Digest::of(absolute.as_os_str().as_encoded_bytes()).short());
    files::discard(&own_home)?;
    let studio = Studio::init(dir, Home::open(&own_home)?, host.clone())?;
    let built_in = built_in_tree(&FILES)?;

    job.note(format!("1/5 Importing the repository of {COMPANY}, a made-up company."));
    let repository = own_home.join("repository");
    make_repository(&repository, &built_in)?;
    studio.import_from(&repository, &ImportRequest { name: SOURCE.into(), ..Default::default() }, job)?;

    job.note("2/5 Taking out its name, its people, its hosts and a token.");
    let terms = vec![COMPANY.to_owned()];
    let applied = studio.deid_apply(SOURCE, &ApplyRequest { terms, accept: true, ..Default::default() }, job)?;

    job.note("3/5 Making a task from its last commit, with a prompt and a rubric.");
    author(&studio, &built_in, job)?;

    job.note("4/5 Running the controls, then three scripted agents and a scripted judge. None is a real model.");
    enable_scripted_model(&studio, &built_in)?;
    studio.validate(&ValidateRequest::default(), job)?;

    job.note("5/5 Exporting to Harbor's layout.");
    let out = studio.library().root().join("export");
    let request =
        ExportRequest { out: out.display().to_string(), allow: vec![Allowance::Unproven], ..Default::default() };
    let (exported, task) = (studio.export(&request, job)?, studio.task_status(TASK)?);
    if !exported.refused.is_empty() {
        return Err(Error::new(ErrorCode::Sandbox, format!("the demo's task did not validate: {}", task.summary))
            .hint("It needs `python3` on PATH. `taskwright doctor` checks the sandbox."));
    }
    let (studio, names_removed) = (studio.library().root().to_owned(), applied.summary.replaced);
    Ok(Demo { studio, home: own_home, names_removed, task, export: out.join(TASK) })
}

fn make_repository(dir: &Path, built_in: &Tree) -> Result<()> {
    let mut company = built_in.folder("company");
    // Made here, so that no scanner ever finds a token in Taskwright's own source.
    let settings = "quillfeather/settings.py";
    let text = company.get(settings).map(|entry| entry.blob.read_text()).transpose()?.unwrap_or_default();
    company.add(settings, text.replace("@TOKEN@", &format!("ghp_{}", &Digest::of(COMPANY).to_string()[..36])))?;

    let repository = Repository::init(dir).map_err(Error::internal)?;
    for (files, subject) in [(company, "Price parcels"), (built_in.folder("fix"), "Bill every started half kilo")] {
        folder::write(&files, dir)?;
        commit_all(&repository, subject).map_err(Error::internal)?;
    }
    Ok(())
}

fn commit_all(repository: &Repository, subject: &str) -> Result<(), git2::Error> {
    let author = Signature::new("Odalys Fenwarden", "odalys@quillfeather-logistics.net", &Time::new(1_770_000_000, 0))?;
    let mut index = repository.index()?;
    index.add_all(["*"], IndexAddOption::FORCE, None)?;
    index.write()?;
    let tree = repository.find_tree(index.write_tree()?)?;
    let parent = repository.head().and_then(|head| head.peel_to_commit()).ok();
    repository.commit(Some("HEAD"), &author, &author, subject, &tree, parent.as_ref().as_slice()).map(drop)
}

fn author(studio: &Studio, built_in: &Tree, job: &Job) -> Result<()> {
    let request = NewTask {
        id: TASK.into(),
        source: SOURCE.into(),
        from_commit: Some("HEAD".into()),
        title: Some("Invoices fall short of the carrier's bill".into()),
        test: Some(r#"python3 -m unittest discover -s tests -v 2> "$REPORT""#.into()),
        ..Default::default()
    };
    studio.new_task(&request, job)?;
    folder::write(&built_in.folder("task"), &studio.library().task_dir(TASK)?)?;
    let base = studio.library().task_file(TASK)?;
    let mut file = TaskFile { tags: TAGS.map(|(tag, value)| (tag.into(), value.into())).into(), ..base.clone() };
    // The standard library is all that it needs, so it needs no network either.
    file.environment.setup.clear();
    studio.save_task_settings(TASK, &file, &base)
}

fn enable_scripted_model(studio: &Studio, built_in: &Tree) -> Result<()> {
    let mut script = built_in.clone();
    script.retain(|path, _| path.as_bytes() == b"scripted.toml");
    folder::write(&script, studio.library().root())?;

    let mut settings = studio.settings()?;
    let agent = |model: &str| AgentSettings {
        provider: Some(SCRIPTED_PROVIDER.into()),
        model: Some(model.into()),
        ..AgentSettings::default()
    };
    settings.agents = AGENTS.map(|name| (name.into(), agent(name))).into();
    let (provider, model) = (SCRIPTED_PROVIDER.into(), "scripted-judge".into());
    settings.judge = Some(JudgeSettings { provider, model, ..JudgeSettings::default() });
    settings.validation.trials = 2;
    studio.save_settings(&settings).map(drop)
}
