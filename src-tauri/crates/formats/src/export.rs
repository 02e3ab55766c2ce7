//! What goes into an export, and what comes out.

use std::collections::HashSet;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use taskwright_model::{
    Bundle, Cleared, Digest, Error, ErrorCode, ExpectedTests, Outgoing, Result, Settings, Tree, TreePath,
};
use ts_rs::TS;

use crate::{RECEIPT, Receipt, grader, harbor, json, plain, swe_bench};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantArray, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ExportFormat {
    #[default]
    Harbor,
    SweBench,
    Plain,
}

/// How a Harbor export keeps the agent and the verifier off the network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantArray, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ExportNetwork {
    /// Harbor's own policy, which lets the task's hosts through, and those that a run names.
    #[default]
    Policy,
    /// Compose files that give the containers no network at all, for Docker and Podman without that policy's sidecar.
    None,
    /// No restriction, for environments that cannot enforce one.
    Open,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ExportSide {
    Agent,
    Grader,
    /// Settings and papers, which neither side sees.
    About,
}

#[derive(Clone, Copy)]
pub struct Shipment<'a> {
    pub bundle: &'a Cleared<Bundle>,
    pub expected: &'a ExpectedTests,
    pub settings: &'a Settings,
    pub network: ExportNetwork,
}

/// One task in one format, without its receipt.
#[derive(Clone, Debug)]
pub struct Package {
    pub format: ExportFormat,
    pub files: Tree,
    /// What this format, or this way of writing it, leaves out or does differently.
    pub not_carried: Vec<String>,
}

/// Finished files, byte for byte as they will be written.
#[derive(Clone, Debug)]
pub struct Parcel(pub Tree);

impl ExportFormat {
    pub fn package(self, shipment: Shipment) -> Result<Package> {
        let (files, not_carried) = match self {
            Self::Harbor => harbor::write(shipment)?,
            Self::SweBench => swe_bench::write(shipment)?,
            Self::Plain => plain::write(shipment)?,
        };
        Ok(Package { format: self, files, not_carried })
    }
}

impl Package {
    /// The digest by which Harbor knows this task; for other formats, that of the whole tree.
    pub fn digest(&self) -> Result<Digest> {
        match self.format {
            ExportFormat::Harbor => harbor::digest(&self.files),
            _ => Ok(self.files.digest()),
        }
    }

    pub fn with_receipt(mut self, receipt: &Receipt) -> Result<Parcel> {
        self.files.add(RECEIPT, json::pretty(receipt)?)?;
        Ok(Parcel(self.files))
    }
}

/// The gate reads all but second copies and our own grader's source, whose words could be anybody's name.
impl Outgoing for Parcel {
    fn files(&self) -> Result<Tree> {
        let program = grader::program()?;
        let ours: HashSet<_> = program.iter().map(|(_, entry)| entry.blob.digest()).collect();
        let mut seen = HashSet::new();
        let mut files = self.0.clone();
        files.retain(|path, entry| {
            let below_top = path.as_bytes().split_once_str("/").map_or(path.as_bytes(), |(_, rest)| rest);
            let is_ours = ours.contains(&entry.blob.digest()) && grader::is_program(&program, path);
            !is_ours && seen.insert((below_top.to_vec(), entry.blob.digest()))
        });
        Ok(files)
    }
}

impl ExportSide {
    pub fn of(path: &TreePath) -> Self {
        match path.to_text().split('/').next() {
            Some("environment" | harbor::INSTRUCTION) => Self::Agent,
            Some("tests" | "grader" | "solution" | swe_bench::INSTANCE) => Self::Grader,
            _ => Self::About,
        }
    }
}

/// A clean no: the format has no way to say what the task means.
pub(crate) fn cannot_carry(why: impl std::fmt::Display, hint: &str) -> Error {
    Error::new(ErrorCode::Refused, why).hint(hint)
}
