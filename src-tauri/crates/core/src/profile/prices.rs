//! `prices.toml`, which is laid over the built-in prices.

use std::collections::BTreeMap;

use serde::Serialize;
use taskwright_model::{Error, Result};
use taskwright_provider::{Price, Prices};
use ts_rs::TS;

use super::Profile;

const FILE: &str = "prices.toml";

type OwnPrices = BTreeMap<String, Price>;

#[derive(Clone, Debug, Serialize, TS)]
pub struct PriceRow {
    pub model: String,
    pub price: Price,
    /// Whether the user gave it.
    pub own: bool,
}

impl Profile {
    pub fn price_table(&self) -> Result<Prices> {
        Prices::builtin().with(&self.load(FILE)?).map_err(|error| error.in_file(self.home.root().join(FILE)))
    }

    pub fn prices(&self) -> Result<Vec<PriceRow>> {
        let own: OwnPrices = self.load(FILE)?;
        let row = |(model, price): (&String, &Price)| PriceRow {
            model: model.clone(),
            price: *price,
            own: own.keys().any(|name| name.to_lowercase() == *model),
        };
        Ok(self.price_table()?.iter().map(row).collect())
    }

    /// `None` takes the user's own price back.
    pub fn save_price(&self, model: &str, price: Option<Price>) -> Result<()> {
        let model = model.trim().to_lowercase();
        if model.is_empty() {
            return Err(Error::invalid("a price needs a model").hint("Give its name as the provider spells it."));
        }
        let given: OwnPrices = price.map(|price| (model.clone(), price)).into_iter().collect();
        Prices::default().with(&given)?;
        self.edit(FILE, |own: &mut OwnPrices| {
            own.retain(|name, _| name.to_lowercase() != model);
            own.extend(given);
        })
    }
}
