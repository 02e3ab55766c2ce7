//! What every screen must pass, in both themes, and the manual's pictures of it.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::driver::Window;

const AXE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/node_modules/axe-core/axe.min.js");

/// The dark theme changes only colours, so only the rule about colours runs twice.
const THEMES: [(&str, &str); 2] = [("dark", "{runOnly: ['color-contrast']}"), ("light", "{}")];

impl Window {
    /// Fails on any serious or critical violation that axe finds. With `$TASKWRIGHT_PICTURES` set to a folder, as
    /// `make pictures` does, it also saves `NAME-light.png` and `NAME-dark.png` there.
    #[track_caller]
    pub fn inspect(&self, name: &str) -> &Self {
        if self.settled().script("return !window.axe") == true {
            self.script(&fs::read_to_string(AXE).expect("`npm ci` in ui/ installs axe-core"));
        }
        for (theme, rules) in THEMES {
            let violations = self.script(&format!(
                "document.documentElement.dataset.theme = '{theme}';
                return axe.run({{...{rules}, resultTypes: ['violations']}}).then(({{violations}}) => violations
                    .filter(({{impact}}) => impact === 'serious' || impact === 'critical')
                    .flatMap(({{id, nodes}}) => nodes.map((node) => [id, node.html, node.failureSummary])))"
            ));
            assert_eq!(violations, json!([]), "on `{name}`, in the {theme} theme");
            if let Some(folder) = std::env::var_os("TASKWRIGHT_PICTURES") {
                self.photograph(&Path::new(&folder).join(format!("{name}-{theme}.png")));
            }
        }
        self
    }
}
