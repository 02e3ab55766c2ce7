//! What tokens cost. A model that is not in the table has an unknown price, never a price of zero.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use taskwright_model::{Error, Result};
use ts_rs::TS;

use crate::wire::Tokens;

/// US dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    /// Input read from the provider's cache. The default is `input`.
    pub cached: Option<f64>,
    /// Input written to the provider's cache. The default is `input`.
    pub cache_write: Option<f64>,
}

impl Price {
    /// `input_tokens` includes `cached_tokens`.
    pub fn estimate(&self, input_tokens: u64, cached_tokens: u64, output_tokens: u64) -> f64 {
        self.cost(Tokens { input: input_tokens, cached: cached_tokens, cache_written: 0, output: output_tokens })
    }

    pub(crate) fn cost(&self, tokens: Tokens) -> f64 {
        let fresh = tokens.input.saturating_sub(tokens.cached).saturating_sub(tokens.cache_written);
        let parts = [
            (fresh, self.input),
            (tokens.cached, self.cached.unwrap_or(self.input)),
            (tokens.cache_written, self.cache_write.unwrap_or(self.input)),
            (tokens.output, self.output),
        ];
        parts.iter().map(|(count, rate)| *count as f64 * rate).sum::<f64>() / 1e6
    }

    fn is_sound(&self) -> bool {
        let rates = [Some(self.input), Some(self.output), self.cached, self.cache_write];
        rates.into_iter().flatten().all(|rate| rate.is_finite() && rate >= 0.0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Prices(BTreeMap<String, Price>);

impl Prices {
    pub fn builtin() -> Self {
        Self(toml::from_str(include_str!("prices.toml")).expect("the built-in prices are valid"))
    }

    /// This table with the user's own prices laid over it.
    pub fn with(mut self, own: &BTreeMap<String, Price>) -> Result<Self> {
        for (model, price) in own {
            if !price.is_sound() {
                return Err(Error::invalid(format!("the price of `{model}` is negative or not a number"))
                    .hint("Give US dollars per million tokens, such as `input = 3`."));
            }
            self.0.insert(model.to_lowercase(), *price);
        }
        Ok(self)
    }

    /// By the exact name, or else without a router's `vendor/` prefix and a release date.
    pub fn of(&self, model: &str) -> Option<Price> {
        let model = model.to_lowercase();
        let bare = model.rsplit('/').next().unwrap_or(&model);
        [&model, bare, undated(bare)].into_iter().find_map(|name| self.0.get(name)).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Price)> {
        self.0.iter()
    }
}

fn undated(model: &str) -> &str {
    let without = |shape: &str| {
        let (name, date) = model.split_at_checked(model.len().checked_sub(shape.len())?)?;
        (date.replace(|c: char| c.is_ascii_digit(), "0") == shape).then_some(name)
    };
    without("-00000000").or_else(|| without("-0000-00-00")).unwrap_or(model)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_is_found_under_a_date_or_a_prefix_and_never_by_a_mere_likeness() {
        let prices = Prices::builtin();
        for name in ["claude-opus-5-5-20261101", "anthropic/Claude-Opus-5-5", "claude-opus-5-5-2026-11-01"] {
            assert_eq!(prices.of(name).map(|price| price.input), Some(4.0), "{name}");
        }
        assert_eq!(prices.of("claude-opus-5-9"), None);
        assert_eq!(prices.of("模型模型模型模型"), None);
    }

    #[test]
    fn each_kind_of_token_has_its_own_rate() {
        let price = Price { input: 4.0, output: 20.0, cached: Some(0.5), cache_write: Some(5.0) };
        let tokens = Tokens { input: 6_000_000, cached: 2_000_000, cache_written: 3_000_000, output: 500_000 };
        assert_eq!(price.cost(tokens), 4.0 + 1.0 + 15.0 + 10.0);
    }

    #[test]
    fn own_prices_win_and_must_be_sound() {
        let own =
            |input| BTreeMap::from([("GPT-5".into(), Price { input, output: 1.0, cached: None, cache_write: None })]);
        assert_eq!(Prices::builtin().with(&own(9.0)).unwrap().of("gpt-5").unwrap().input, 9.0);
        assert!(Prices::builtin().with(&own(-1.0)).is_err());
        assert!(Prices::builtin().with(&own(f64::NAN)).is_err());
    }
}
