//! `doctor`, `provider`, `hosts` and `harness`. They act on what is the user's own, so they need no studio.

use std::io::{self, IsTerminal};

use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use taskwright_core::agent::harness;
use taskwright_core::model::text::counted;
use taskwright_core::model::{Error, ErrorCode, HarnessKind, Result};
use taskwright_core::profile::{Diagnosis, DoctorArea, DoctorCheck, DoctorState, PriceRow, Profile, ProviderStatus};
use taskwright_core::provider::Price;

use crate::Answer;
use crate::context::Context;
use crate::output::Page;

#[derive(Subcommand)]
pub enum Command {
    /// Say which sandboxes, harnesses and providers work, and how to mend the others
    Doctor {
        /// Do not ask providers for their lists of models
        #[arg(long)]
        offline: bool,
    },
    /// List and test providers, and keep their keys and prices
    #[command(subcommand)]
    Provider(ProviderCommand),
    /// Choose the hosts that tasks may reach
    #[command(subcommand)]
    Hosts(HostsCommand),
    /// Install the programs that agents run in
    #[command(subcommand)]
    Harness(HarnessCommand),
}

#[derive(Subcommand)]
pub enum ProviderCommand {
    /// List the providers in providers.toml
    List,
    /// Read a key from standard input and keep it in the system keychain
    Key {
        name: String,
        /// Take the key out of the keychain
        #[arg(long)]
        forget: bool,
    },
    /// Try a provider's address and key
    Test {
        name: String,
        /// Ask this model for one word, and pay for it
        #[arg(long)]
        model: Option<String>,
    },
    /// List what models cost, in US dollars per million tokens
    Prices,
    /// Set what a model costs, in US dollars per million tokens
    Price {
        model: String,
        #[arg(long)]
        input: f64,
        #[arg(long)]
        output: f64,
        /// Input read from the provider's cache [default: as other input]
        #[arg(long)]
        cached: Option<f64>,
        /// Input written to the provider's cache [default: as other input]
        #[arg(long)]
        cache_write: Option<f64>,
    },
}

#[derive(Subcommand)]
pub enum HostsCommand {
    /// List the approved hosts
    List,
    /// Let tasks that list these hosts reach them: NAME for ports 80 and 443, or NAME:PORT
    Approve {
        #[arg(required = true)]
        hosts: Vec<String>,
    },
    /// Take an approval back
    Revoke {
        #[arg(required = true)]
        hosts: Vec<String>,
    },
}

#[derive(Subcommand)]
pub enum HarnessCommand {
    /// Install a harness's pinned version now, and not at its first trial
    Install {
        #[arg(value_parser = harness_names())]
        name: HarnessKind,
    },
}

fn harness_names() -> impl TypedValueParser<Value = HarnessKind> {
    let names = harness::ALL.map(|harness| &*harness.kind.to_string().leak());
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value::<HarnessKind>(json!(name)))
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let profile = Profile { home: context.home()?, host: context.host.clone() };
        match self {
            Self::Doctor { offline } => return doctor(context, &profile, !offline),
            Self::Provider(command) => command.run(context, &profile)?,
            Self::Hosts(command) => command.run(context, &profile)?,
            Self::Harness(HarnessCommand::Install { name }) => {
                let version = profile.install_harness(name, context.job())?;
                context.print(&json!({"harness": name, "version": version}), |page, _| {
                    page.line(format!("{name} {version} is installed."))
                })?;
            }
        }
        Ok(Answer::Yes)
    }
}

impl ProviderCommand {
    fn run(self, context: &Context, profile: &Profile) -> Result<()> {
        match self {
            Self::List => {
                context.print(&profile.providers()?, |page, providers| list_providers(page, providers, profile))
            }
            Self::Key { name, forget } => {
                if forget {
                    profile.forget_provider_key(&name)?
                } else {
                    profile.save_provider_key(&name, &piped_key(&name)?)?
                }
                let done =
                    format!("The keychain {} the key of {name}.", if forget { "no longer holds" } else { "holds" });
                context.print(&json!({"provider": name, "stored": !forget}), |page, _| page.line(done))
            }
            Self::Test { name, model } => {
                context.print(&profile.test_provider(&name, model.as_deref(), context.job())?, |page, test| {
                    let answer = test
                        .reply
                        .clone()
                        .unwrap_or_else(|| format!("it lists {}", counted(test.models.len(), "model")));
                    page.line(format!("{name} answered in {} ms: {answer}", test.milliseconds));
                })
            }
            Self::Prices => context.print(&profile.prices()?, |page, rows| list_prices(page, rows)),
            Self::Price { model, input, output, cached, cache_write } => {
                let price = Price { input, output, cached, cache_write };
                profile.save_price(&model, Some(price))?;
                context.print(&PriceRow { model, price, own: true }, |page, row| {
                    list_prices(page, std::slice::from_ref(row))
                })
            }
        }
    }
}

impl HostsCommand {
    fn run(self, context: &Context, profile: &Profile) -> Result<()> {
        match self {
            Self::List => {}
            Self::Approve { hosts } => profile.approve_hosts(&hosts, true)?,
            Self::Revoke { hosts } => profile.approve_hosts(&hosts, false)?,
        }
        context.print(&profile.approved_hosts()?, |page, hosts| match hosts.as_slice() {
            [] => page.line("No host is approved."),
            hosts => page.line(format!("Approved: {}", hosts.join(", "))),
        })
    }
}

fn doctor(context: &Context, profile: &Profile, online: bool) -> Result<Answer> {
    let mut diagnosis = profile.doctor(online, context.job())?;
    match context.studio() {
        Err(error) if error.code == ErrorCode::NotFound => {}
        studio => diagnosis.checks.extend(studio?.agent_checks()),
    }
    context.print(&diagnosis, describe)?;
    Ok(if diagnosis.has_sandbox() { Answer::Yes } else { Answer::No })
}

fn describe(page: &mut Page, diagnosis: &Diagnosis) {
    let rows = |check: &DoctorCheck| {
        let state = match check.state {
            DoctorState::Ready => "  ready",
            DoctorState::Absent => "  absent",
            DoctorState::Broken => "  BROKEN",
        };
        let mend = check.mend.clone().map(|mend| [String::new(), String::new(), mend]);
        [[state.to_owned(), check.name.clone(), check.detail.clone()]].into_iter().chain(mend)
    };
    for checks in diagnosis.checks.chunk_by(|one, next| one.area == next.area) {
        page.line(match checks[0].area {
            DoctorArea::Sandbox => "Sandboxes",
            DoctorArea::Harness => "Harnesses",
            DoctorArea::Provider => "Providers",
            DoctorArea::Agent => "This studio's agents",
        });
        page.table(checks.iter().flat_map(rows));
        page.line("");
    }
    page.line(format!("Your providers are in {}.", diagnosis.providers_file));
}

fn list_providers(page: &mut Page, providers: &[ProviderStatus], profile: &Profile) {
    if providers.is_empty() {
        page.line(format!("There is no provider yet. Add one to {}.", profile.home.providers_file().display()));
    }
    page.table(providers.iter().map(|ProviderStatus { name, settings, problem, .. }| {
        let state = problem.as_ref().map_or("ready", |problem| &problem.message);
        [name.clone(), settings.protocol.to_string(), settings.base_url.clone(), state.to_owned()]
    }));
}

fn list_prices(page: &mut Page, rows: &[PriceRow]) {
    let row = |PriceRow { model, price, own }: &PriceRow| {
        let rate = |rate: Option<f64>| rate.unwrap_or(price.input).to_string();
        let source = if *own { "yours" } else { "" }.to_owned();
        [model.clone(), rate(None), price.output.to_string(), rate(price.cached), rate(price.cache_write), source]
    };
    let header = ["model", "input", "output", "cached", "cache write", ""].map(str::to_owned);
    page.table([header].into_iter().chain(rows.iter().map(row)));
}

/// A key is never an argument, which other users and the shell's history would see.
fn piped_key(provider: &str) -> Result<String> {
    if io::stdin().is_terminal() {
        return Err(Error::invalid("the key must come through a pipe, so that it is not shown")
            .hint(format!("Run `(read -rs key && echo \"$key\") | taskwright provider key {provider}`.")));
    }
    Ok(io::read_to_string(io::stdin())?)
}
