//! A display and a WebDriver server of the test's own, which end with it.

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use taskwright_test_support::World;

use crate::wait_for;

pub struct Desktop {
    pub driver_url: String,
    number: String,
    _driver: Process,
    _display: Process,
}

struct Process(Child);

impl Process {
    fn start(command: &mut Command) -> Self {
        let program = command.get_program().to_owned();
        Self(command.spawn().unwrap_or_else(|error| panic!("{program:?}: {error}. `make test` installs it.")))
    }
}

impl Drop for Process {
    /// Asks first, so that Xvfb removes its socket.
    fn drop(&mut self) {
        let _ = Command::new("kill").arg(self.0.id().to_string()).status();
        let _ = self.0.wait();
    }
}

impl Desktop {
    /// The window that the server starts inherits `world`'s environment, and keeps its own data inside `world`.
    pub fn start(world: &World) -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"]);
        let mut display = Process::start(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()));
        let number = BufReader::new(display.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb started").unwrap();

        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut server = world.command("WebKitWebDriver");
        server.arg(format!("--port={port}")).stdout(Stdio::null()).stderr(Stdio::null());
        server.env("DISPLAY", format!(":{number}")).env("TAURI_WEBVIEW_AUTOMATION", "true");
        server.env("XDG_DATA_HOME", world.path("desktop")).env("XDG_CACHE_HOME", world.path("desktop"));
        server.env("WEBKIT_DISABLE_COMPOSITING_MODE", "1").env("NO_AT_BRIDGE", "1");
        let driver = Process::start(&mut server);
        wait_for("WebKitWebDriver to listen", || TcpStream::connect(("127.0.0.1", port)).ok());
        Self { driver_url: format!("http://127.0.0.1:{port}"), number, _driver: driver, _display: display }
    }

    /// Saves the top left of the display. WebDriver's own screenshots never arrive where there is no GPU.
    pub fn photograph(&self, size: &str, file: &Path) {
        let mut import = Command::new("import");
        import.env("DISPLAY", format!(":{}", self.number));
        import.args(["-silent", "-window", "root", "-crop", &format!("{size}+0+0"), "+repage"]).arg(file);
        assert!(import.status().expect("`make pictures` installs ImageMagick").success());
    }
}
