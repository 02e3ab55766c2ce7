//! `hosts.toml`: the hosts that the user lets tasks reach.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use taskwright_model::{Error, ErrorCode, Result};
use taskwright_provider::gateway::AllowedHost;
use ts_rs::TS;

use super::Profile;

const FILE: &str = "hosts.toml";

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct HostsFile {
    approved: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct HostApproval {
    pub host: String,
    pub approved: bool,
}

impl Profile {
    pub fn approved_hosts(&self) -> Result<Vec<String>> {
        spelt_alike(&self.load::<HostsFile>(FILE)?.approved).map_err(|error| error.in_file(self.home.root().join(FILE)))
    }

    pub fn approve_hosts(&self, hosts: &[String], approved: bool) -> Result<()> {
        let hosts = spelt_alike(hosts)?;
        self.edit(FILE, |file: &mut HostsFile| {
            file.approved.retain(|host| !spelt_alike([host]).is_ok_and(|host| hosts.contains(&host[0])));
            file.approved.extend(hosts.into_iter().filter(|_| approved));
        })
    }

    pub fn approvals(&self, hosts: &[String]) -> Result<Vec<HostApproval>> {
        let approved = self.approved_hosts()?;
        Ok(spelt_alike(hosts)?
            .into_iter()
            .map(|host| HostApproval { approved: approved.contains(&host), host })
            .collect())
    }

    /// All of `hosts`, or a refusal: a task that ran without one that it needs would only look hard.
    pub fn allowed_hosts(&self, hosts: &[String]) -> Result<Vec<String>> {
        let (allowed, waiting): (Vec<_>, Vec<_>) = self.approvals(hosts)?.into_iter().partition(|host| host.approved);
        let names = |hosts: Vec<HostApproval>| hosts.into_iter().map(|approval| approval.host).collect::<Vec<_>>();
        if waiting.is_empty() {
            return Ok(names(allowed));
        }
        let waiting = names(waiting);
        Err(Error::new(
            ErrorCode::Refused,
            format!("the task wants to reach {}, which you have not approved", waiting.join(", ")),
        )
        .hint(format!("If the task may send its files there, run `taskwright hosts approve {}`.", waiting.join(" "))))
    }
}

fn spelt_alike<'a>(hosts: impl IntoIterator<Item = &'a String>) -> Result<Vec<String>> {
    hosts.into_iter().map(|host| Ok(host.parse::<AllowedHost>()?.to_string())).collect()
}
