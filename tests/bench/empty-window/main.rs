//! A Tauri app with one line of text in it, for `window_speed.py` to hold the studio against.

fn main() -> tauri::Result<()> {
    tauri::Builder::default().run(tauri::generate_context!("../tests/bench/empty-window/tauri.conf.json"))
}
