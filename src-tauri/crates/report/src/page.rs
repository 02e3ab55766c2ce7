//! A report as one HTML page, with no script and nothing to fetch.

use minijinja::{Environment, UndefinedBehavior};
use taskwright_model::{Error, Result};

use crate::Report;

impl Report {
    pub fn to_html(&self) -> Result<String> {
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.set_trim_blocks(true);
        templates.add_filter("percent", |share: Option<f64>| shown(share, |share| format!("{:.1}%", 100.0 * share)));
        templates
            .add_filter("dollars", |cost: Option<f64>| cost.map_or("unknown".into(), |cost| format!("${cost:.2}")));
        templates.add_filter("tenths", |number: Option<f64>| shown(number, |number| format!("{number:.1}")));
        // The name's ending turns escaping on.
        templates.render_named_str("report.html", include_str!("report.html.jinja"), self).map_err(Error::internal)
    }
}

fn shown(figure: Option<f64>, format: impl FnOnce(f64) -> String) -> String {
    figure.map_or("–".into(), format)
}
