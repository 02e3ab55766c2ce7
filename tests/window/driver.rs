//! The real window, driven over plain WebDriver. The only input that it offers is the keyboard.

use std::path::Path;

use reqwest::blocking::Client;
use serde_json::{Value, json};
use taskwright_test_support::World;

use crate::desktop::Desktop;
use crate::{PATIENCE, try_for, wait_for};

const NAMED_KEYS: [(&str, char); 11] = [
    ("tab", '\u{e004}'),
    ("enter", '\u{e007}'),
    ("shift", '\u{e008}'),
    ("ctrl", '\u{e009}'),
    ("alt", '\u{e00a}'),
    ("escape", '\u{e00c}'),
    ("space", ' '),
    ("end", '\u{e010}'),
    ("home", '\u{e011}'),
    ("right", '\u{e014}'),
    ("down", '\u{e015}'),
];

/// The name of whatever has the focus, as a screen reader would begin to say it.
const FOCUSED_NAME: &str = "const it = document.activeElement;
    return it === document.body ? '' : it.ariaLabel || it.labels?.[0]?.textContent || it.textContent";

pub struct Window {
    client: Client,
    session_url: String,
    desktop: Desktop,
}

impl Window {
    /// `arguments` are the program's: the studio to open, or none for a first launch.
    pub fn open(world: &World, arguments: &[&Path]) -> Self {
        let built = env!("CARGO_BIN_EXE_taskwright-studio");
        let program = std::env::var("TASKWRIGHT_STUDIO_PROGRAM").unwrap_or_else(|_| built.into());
        let desktop = Desktop::start(world);
        // reqwest wants one even for plain HTTP. Another test may have installed it already.
        #[allow(deprecated, reason = "the provider that the product uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder().no_proxy().timeout(PATIENCE).build().unwrap();
        let mut window = Self { client, session_url: format!("{}/session", desktop.driver_url), desktop };
        let options = json!({"webkitgtk:browserOptions": {"binary": program, "args": arguments}});
        let session = window.send("", json!({"capabilities": {"alwaysMatch": options}}));
        window.session_url += &format!("/{}", session["sessionId"].as_str().unwrap());
        window.send("/timeouts", json!({"script": PATIENCE.as_millis() as u64}));
        window.until("the first screen", "return !!document.querySelector('h1')");
        window
    }

    #[track_caller]
    fn send(&self, path: &str, body: Value) -> Value {
        let response = self.client.post(format!("{}{path}", self.session_url)).body(body.to_string()).send().unwrap();
        let (status, text) = (response.status(), response.text().unwrap());
        assert!(status.is_success(), "WebDriver {path}: {text}");
        serde_json::from_str::<Value>(&text).unwrap()["value"].take()
    }

    /// Runs the body of a function in the page, and awaits what it returns.
    #[track_caller]
    pub fn script(&self, script: &str) -> Value {
        self.send("/execute/sync", json!({"script": script, "args": []}))
    }

    /// All the text on the page.
    pub fn text(&self) -> String {
        self.script("return document.body.innerText").as_str().unwrap().into()
    }

    #[track_caller]
    pub fn until(&self, what: &str, script: &str) -> &Self {
        if try_for(|| (self.script(script) == true).then_some(())).is_none() {
            panic!("waited in vain for {what}. The focus is on {}, in:\n{}", self.script(FOCUSED_NAME), self.text());
        }
        self
    }

    #[track_caller]
    pub fn sees(&self, text: &str) -> &Self {
        self.until(text, &format!("return document.body.innerText.includes({})", json!(text)))
    }

    #[track_caller]
    pub fn no_longer_sees(&self, text: &str) -> &Self {
        self.until(&format!("`{text}` to go"), &format!("return !document.body.innerText.includes({})", json!(text)))
    }

    #[track_caller]
    pub fn focus_is_on(&self, name: &str) -> &Self {
        let script = format!("return (() => {{ {FOCUSED_NAME} }})().startsWith({})", json!(name));
        self.until(&format!("the focus to reach `{name}`"), &script)
    }

    /// Waits until nothing is loading.
    #[track_caller]
    pub fn settled(&self) -> &Self {
        self.until("loading to end", "return !document.querySelector('[aria-busy=true]')")
    }

    /// Presses keys together, such as `ctrl+enter`.
    pub fn press(&self, chord: &str) -> &Self {
        let named = |name: &str| NAMED_KEYS.iter().find(|(known, _)| *known == name).map(|(_, key)| *key);
        let keys: Vec<_> = chord.split('+').map(|name| named(name).or(name.chars().next()).unwrap()).collect();
        let (down, up) = (keys.iter().map(|&key| ("keyDown", key)), keys.iter().rev().map(|&key| ("keyUp", key)));
        self.keys(down.chain(up))
    }

    pub fn types(&self, text: &str) -> &Self {
        self.keys(text.chars().flat_map(|key| [("keyDown", key), ("keyUp", key)]))
    }

    fn keys(&self, moves: impl Iterator<Item = (&'static str, char)>) -> &Self {
        let actions: Vec<_> = moves.map(|(kind, key)| json!({"type": kind, "value": key})).collect();
        self.send("/actions", json!({"actions": [{"type": "key", "id": "keyboard", "actions": actions}]}));
        self
    }

    /// Presses Tab until the focus is on the control whose name starts with `name`.
    #[track_caller]
    pub fn tab_to(&self, name: &str) -> &Self {
        wait_for(&format!("Tab to reach `{name}`"), || {
            let reached = self.script(FOCUSED_NAME).as_str().unwrap().starts_with(name);
            reached.then_some(self).or_else(|| {
                self.press("tab");
                None
            })
        })
    }

    /// Runs a command from the palette.
    #[track_caller]
    pub fn command(&self, title: &str) -> &Self {
        self.settled().press("ctrl+k").focus_is_on("Type a command").types(title);
        let first = "document.querySelector('.palette [data-focused]')?.textContent";
        self.until(title, &format!("return {first}?.startsWith({})", json!(title))).press("enter");
        self.until("the palette to close", "return !document.querySelector('.palette')")
    }

    /// Presses the header's primary button, once it names `title`.
    #[track_caller]
    pub fn next_step(&self, title: &str) -> &Self {
        let button = "document.querySelector('.header .primary:not([data-disabled], .pending)')";
        let ready = format!("!document.querySelector('.scrim') && {button}?.textContent.startsWith({})", json!(title));
        self.until(&format!("the next step to be `{title}`"), &format!("return {ready}")).press("ctrl+enter")
    }

    /// Submits the open dialog, once it can be, and waits for it to close.
    #[track_caller]
    pub fn submit(&self) -> &Self {
        let ready = "return !!document.querySelector('.dialog [type=submit]:not([data-disabled], .pending)')";
        self.until("the dialog to be complete", ready).press("ctrl+enter");
        self.until("the dialog to close", "return !document.querySelector('.scrim')")
    }

    pub fn photograph(&self, file: &Path) {
        let painted = "return new Promise((done) => requestAnimationFrame(() => setTimeout(done, 500)))";
        let size = self.script(&format!("{painted}.then(() => `${{innerWidth}}x${{innerHeight}}`)"));
        self.desktop.photograph(size.as_str().unwrap(), file);
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let _ = self.client.delete(&self.session_url).send();
    }
}
