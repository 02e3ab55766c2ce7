//! One purse for everything that a run spends.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use taskwright_model::{Error, ErrorCode, Result, Usage};

use crate::Prices;
use crate::net::lock;
use crate::wire::Tokens;

/// Clones share one purse. No call starts once it is empty, so a run overspends by at most the calls under way.
#[derive(Clone)]
pub struct Budget(Arc<Purse>);

struct Purse {
    limit_usd: f64,
    prices: Prices,
    spent_usd: Mutex<f64>,
    unpriced: Mutex<BTreeSet<String>>,
}

impl Budget {
    pub fn new(limit_usd: f64, prices: Prices) -> Self {
        Self(Arc::new(Purse { limit_usd, prices, spent_usd: Mutex::default(), unpriced: Mutex::default() }))
    }

    pub fn unlimited() -> Self {
        Self::new(f64::INFINITY, Prices::builtin())
    }

    pub fn spent_usd(&self) -> f64 {
        *lock(&self.0.spent_usd)
    }

    pub fn is_spent(&self) -> bool {
        self.spent_usd() >= self.0.limit_usd
    }

    pub fn go_on(&self) -> Result<()> {
        if !self.is_spent() {
            return Ok(());
        }
        Err(Error::new(ErrorCode::Budget, format!("the budget of ${} is spent", self.0.limit_usd))
            .hint("Raise `budget_usd` in taskwright.toml, or run the command again to spend as much once more."))
    }

    /// Models that were called and have no price, so that the limit could not count them.
    pub fn unpriced(&self) -> Vec<String> {
        lock(&self.0.unpriced).iter().cloned().collect()
    }

    /// Pays for one call. Where the provider reported no tokens the cost is unknown, and `guess` is paid instead.
    pub(crate) fn charge(&self, model: &str, reported: Option<Tokens>, guess: Tokens) -> Usage {
        let cost = self.0.prices.of(model).map(|price| price.cost(reported.unwrap_or(guess)));
        match cost {
            Some(cost) => *lock(&self.0.spent_usd) += cost,
            None => drop(lock(&self.0.unpriced).insert(model.to_owned())),
        }
        let tokens = reported.unwrap_or_default();
        Usage {
            calls: 1,
            input_tokens: tokens.input,
            cached_tokens: tokens.cached,
            output_tokens: tokens.output,
            cost_usd: reported.and(cost),
        }
    }
}
