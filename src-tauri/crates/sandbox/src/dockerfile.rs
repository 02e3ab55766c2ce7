//! The image of a task's agent side. The container sandbox builds this, and an export ships it.

use serde_json::json;
use taskwright_model::{AgentSide, Entry, FileMode, Result, Tree, TreePath, WORKSPACE_DIR};

use crate::network_settings::INDEX_ARGUMENTS;
use crate::shell::{around_itself, quote, with_unix_line_ends};
use crate::tools::{self, TOOLS_DIR};

/// For a task that names none.
pub const DEFAULT_IMAGE: &str = "debian:12-slim";

const DOCKERFILE: &str = "Dockerfile";
/// A Dockerfile's line can hold 64 KB.
const LINKS_IN_A_STEP: usize = 100;

/// Everything that the build reads: Harbor's `environment/`.
pub fn build_context(side: &AgentSide) -> Result<Tree> {
    let mut context = side.image.clone();
    context.overlay(&plain_files(&side.workspace).within("workspace")?);
    context.overlay(&tools::files(&side.environment)?.within("taskwright")?);
    context.add(DOCKERFILE, [own_dockerfile(side)?, steps(side).into_bytes()].concat())?;
    Ok(context)
}

/// The task's own Dockerfile, if it has one, and then whatever else the task asks for.
pub fn dockerfile(side: &AgentSide) -> String {
    String::from_utf8_lossy(&own_dockerfile(side).unwrap_or_default()).into_owned() + &steps(side)
}

pub(crate) fn has_own_image(side: &AgentSide) -> bool {
    side.image.contains(DOCKERFILE)
}

fn own_dockerfile(side: &AgentSide) -> Result<Vec<u8>> {
    side.image.get(DOCKERFILE).map_or(Ok(Vec::new()), |entry| Ok(entry.blob.read()?.into_owned()))
}

fn steps(side: &AgentSide) -> String {
    let environment = &side.environment;
    let own_image = has_own_image(side);
    let own_workspace = own_image && side.workspace.is_empty();
    let mut lines = Vec::new();
    if !own_image {
        lines.push(format!("FROM {}", environment.image.as_deref().map_or(DEFAULT_IMAGE, str::trim)));
    }
    if !own_workspace {
        lines.extend(["USER root".into(), install(&["bash", "git", "perl"])]);
    }
    if environment.browser {
        lines.push(install(&["chromium"]));
    }
    if environment.browser || !environment.services.is_empty() {
        lines.push(format!("COPY taskwright/ {TOOLS_DIR}/"));
    }
    lines.extend(tools::variables(environment).iter().map(|(name, value)| variable(name, value)));
    if !own_workspace {
        lines.push(format!("WORKDIR {WORKSPACE_DIR}"));
        lines.extend((!plain_files(&side.workspace).is_empty()).then(|| "COPY workspace/ ./".into()));
        lines.extend(links(&side.workspace));
        lines.push(one_commit(environment.version_tag.as_deref()));
    }
    if !environment.setup.is_empty() {
        lines.push(format!("ARG {}", INDEX_ARGUMENTS.join("\nARG ")));
    }
    lines.extend(environment.setup.iter().map(|command| run(&with_unix_line_ends(command))));
    let gap = if own_image && !lines.is_empty() { "\n" } else { "" };
    lines.iter().fold(gap.to_owned(), |text, line| text + line + "\n")
}

fn run(script: &str) -> String {
    format!("RUN {}", json!(["bash", "-ec", script]))
}

fn plain_files(workspace: &Tree) -> Tree {
    let mut files = workspace.clone();
    files.retain(|_, entry| entry.mode != FileMode::Link);
    files
}

/// Links are made by a step, because tools that carry a build context follow or refuse those that leave it.
fn links(workspace: &Tree) -> Option<String> {
    let link = |(path, entry): (&TreePath, &Entry)| {
        let (path, target) = (format!("./{path}"), entry.blob.read_text().unwrap_or_default());
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        format!("mkdir -p {}; ln -s -- {} {}", quote(folder), quote(&target), quote(&path))
    };
    let commands: Vec<_> = workspace.iter().filter(|(_, entry)| entry.mode == FileMode::Link).map(link).collect();
    let steps: Vec<_> = commands.chunks(LINKS_IN_A_STEP).map(|chunk| run(&chunk.join("; "))).collect();
    (!steps.is_empty()).then(|| steps.join("\n"))
}

/// Each of these programs comes in a package of its own name. An image that has them needs no network.
fn install(programs: &[&str]) -> String {
    let present: Vec<_> = programs.iter().map(|program| format!("command -v {program}")).collect();
    let (present, packages) = (present.join(" && "), programs.join(" "));
    format!(
        "RUN if {present}; then :; \\
    elif command -v apt-get; then apt-get update && apt-get install -y --no-install-recommends {packages} \\
        && rm -rf /var/lib/apt/lists/*; \\
    elif command -v apk; then apk add --no-cache {packages}; \\
    else dnf install -y {packages}; fi"
    )
}

fn variable(name: &str, value: &str) -> String {
    let escaped = |part: &String| part.replace('\\', r"\\").replace('"', "\\\"").replace('$', r"\$");
    let parts: Vec<_> = around_itself(name, value).iter().map(escaped).collect();
    format!("ENV {name}=\"{}\"", parts.join(&format!("${{{name}}}")))
}

/// The same commit as `taskwright_snapshot::init_repository` makes.
fn one_commit(tag: Option<&str>) -> String {
    let tag = tag.map(|tag| format!(" \\\n    && git tag -m {0} -- {0}", quote(&tag.replace('\n', ""))));
    format!(
        "RUN export GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z \\
    && git init -q --template= && git symbolic-ref HEAD refs/heads/main && mkdir -p .git/info \\
    && echo '* -text -filter -ident -working-tree-encoding' >.git/info/attributes \\
    && git config user.name Developer && git config user.email developer@example.com \\
    && git add -Af && git commit -q --allow-empty -m 'Initial commit'{}",
        tag.unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_an_author_writes_cannot_become_an_instruction() {
        let mut side = AgentSide { workspace: Tree::of([("a", "")]).unwrap(), ..AgentSide::default() };
        side.environment.setup = vec!["echo \"a\"\r\nFROM scratch".into()];
        side.environment.env.insert("PATH".into(), "/a\"$b:$PATH".into());
        let text = dockerfile(&side);
        assert!(text.contains("\nENV PATH=\"/a\\\"\\$b:${PATH}\"\n"), "{text}");
        assert!(text.ends_with("\nRUN [\"bash\",\"-ec\",\"echo \\\"a\\\"\\nFROM scratch\"]\n"), "{text}");
    }

    #[test]
    fn a_task_with_only_its_own_image_is_built_as_it_is() {
        let image = Tree::of([("Dockerfile", "FROM mine"), ("data", "d")]).unwrap();
        assert_eq!(build_context(&AgentSide { image: image.clone(), ..AgentSide::default() }), Ok(image));
    }
}
