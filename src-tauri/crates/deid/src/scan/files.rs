//! The files of a scan, which are read in parallel and never kept.

use rayon::prelude::*;
use taskwright_model::{Blob, Entry, Job, Result, TreePath};

use crate::setting::Setting;

/// Files are merged in batches, in order, so that the result does not depend on which thread was quicker.
pub const BATCH: usize = 1024;

pub type File = (TreePath, Entry);

/// Each is known by its number.
pub struct Files<'a> {
    pub all: &'a [File],
    /// Without their paths.
    settings: Vec<Setting<'static>>,
    job: &'a Job,
}

impl<'a> Files<'a> {
    pub fn new(all: &'a [File], job: &'a Job) -> Self {
        Self { all, settings: all.par_iter().map(|(path, _)| Setting::of(&path.to_text()).named("")).collect(), job }
    }

    pub fn numbers(&self) -> Vec<u32> {
        (0..self.all.len() as u32).collect()
    }

    pub fn path(&self, number: u32) -> &'a TreePath {
        &self.all[number as usize].0
    }

    pub fn entry(&self, number: u32) -> &'a Entry {
        &self.all[number as usize].1
    }

    pub fn is_test(&self, number: u32) -> bool {
        self.settings[number as usize].is_test
    }

    pub fn is_test_code(&self, number: u32) -> bool {
        self.settings[number as usize].is_test_code()
    }

    /// Reads the files with these numbers, and gives the results in order.
    pub fn read<T: Send>(
        &self,
        label: &str,
        numbers: &[u32],
        read: impl Fn(u32, Setting, &Blob) -> Result<T> + Sync,
    ) -> Result<Vec<(u32, T)>> {
        self.job.count(label, numbers.first().map_or(0, |first| *first as usize), self.all.len());
        let one = |&number: &u32| {
            self.job.go_on()?;
            let path = self.path(number).to_text();
            Ok((number, read(number, self.settings[number as usize].named(&path), &self.entry(number).blob)?))
        };
        numbers.par_iter().with_max_len(16).map(one).collect()
    }

    /// Reads every file, and gives `merge` the results of each batch in order while the next is being read.
    pub fn read_all<T: Send>(
        &self,
        label: &str,
        read: impl Fn(u32, Setting, &Blob) -> Result<T> + Sync,
        mut merge: impl FnMut(u32, T) + Send,
    ) -> Result<()> {
        let mut merge_all = |results: Vec<(u32, T)>| results.into_iter().for_each(|(number, one)| merge(number, one));
        let mut waiting = Vec::new();
        for batch in self.numbers().chunks(BATCH) {
            waiting = rayon::join(|| merge_all(waiting), || self.read(label, batch, &read)).1?;
        }
        merge_all(waiting);
        Ok(())
    }
}
