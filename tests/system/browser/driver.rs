//! Headless Chromium, through chromedriver and the few WebDriver commands that the tests need.

use std::os::unix::fs::MetadataExt;
use std::process::{Child, Stdio};

use poolctl_base::encoding::from_base64;
use serde_json::{Value, json};

use crate::support::page::{Answer, client};
use crate::support::{Dir, eventually, required};

/// Chromium is to reach nothing but the page.
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --no-proxy-server --hide-scrollbars";

/// Ends the browser and its driver when it is dropped.
pub struct Browser {
    driver: Child,
    session: String,
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = client().delete(&self.session).call();
        let _ = (self.driver.kill(), self.driver.wait());
    }
}

impl Browser {
    pub fn start(dir: &Dir) -> Self {
        let log = std::fs::File::create(dir.path("driver.log")).unwrap();
        let driver = dir.command("chromedriver").arg("--port=0").stdout(log).stderr(Stdio::null()).spawn();
        let mut browser = Self { driver: driver.expect("chromedriver: .ci/run installs it"), session: String::new() };
        let port = || Some(dir.read("driver.log").split_once("successfully on port ")?.1.split_once('.')?.0.to_owned());
        assert!(eventually(|| port().is_some()), "{}", dir.read("driver.log"));
        browser.session = format!("http://127.0.0.1:{}/session", port().unwrap());

        let mut flags: Vec<String> = FLAGS.split_whitespace().map(str::to_owned).collect();
        flags.push(format!("--user-data-dir={}", dir.path("chromium").display()));
        // Chromium has no sandbox for root, and won't start unless it is told to do without.
        if dir.path("driver.log").metadata().unwrap().uid() == 0 {
            flags.push("--no-sandbox".to_owned());
        }
        let wanted = json!({"goog:chromeOptions": {"args": flags}, "timeouts": {"script": 300_000}});
        let made = browser.call("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", made["sessionId"].as_str().unwrap());
        browser.resize(1280, 800);
        browser
    }

    fn try_call(&self, command: &str, body: Value) -> Result<Value, String> {
        let answer = Answer::of(client().post(format!("{}{command}", self.session)).send(body.to_string()));
        if answer.status != 200 {
            return Err(format!("{command} {body:.200}: {:.600}", answer.text));
        }
        Ok(serde_json::from_str::<Value>(&answer.text).unwrap()["value"].take())
    }

    #[track_caller]
    fn call(&self, command: &str, body: Value) -> Value {
        self.try_call(command, body).unwrap()
    }

    fn devtools(&self, command: &str, params: Value) -> Value {
        self.call("/goog/cdp/execute", json!({"cmd": command, "params": params}))
    }

    #[track_caller]
    pub fn script(&self, script: &str) -> Value {
        self.call("/execute/sync", json!({"script": script, "args": []}))
    }

    pub fn open(&self, address: &str) {
        self.call("/url", json!({"url": address}));
    }

    /// Opens a tab and goes to it. It gives the tab's handle.
    pub fn new_tab(&self, address: &str) -> Value {
        let handle = self.call("/window/new", json!({"type": "tab"}))["handle"].take();
        self.go_to_tab(&handle);
        self.open(address);
        handle
    }

    pub fn go_to_tab(&self, handle: &Value) {
        self.call("/window", json!({"handle": handle}));
    }

    /// The path for commands to the last element that `selector` finds. One that starts with a slash is XPath.
    #[track_caller]
    fn element(&self, selector: &str) -> String {
        let using = if selector.starts_with('/') { "xpath" } else { "css selector" };
        let found = self.call("/elements", json!({"using": using, "value": selector}));
        let last = found.as_array().unwrap().last().unwrap_or_else(|| panic!("no {selector} in\n{}", self.text()));
        format!("/element/{}", last.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.call(&format!("{}/click", self.element(selector)), json!({}));
    }

    /// Clicks the link or button that says `words`, and waits for the page that it leads to.
    #[track_caller]
    pub fn follow(&self, words: &str) {
        self.leave(|| {
            self.click(&format!("//*[self::a or self::button][normalize-space()='{words}' or @aria-label='{words}']"))
        });
    }

    /// Presses Enter in a field, and waits for the next page.
    pub fn enter(&self, selector: &str) {
        self.leave(|| drop(self.call(&format!("{}/value", self.element(selector)), json!({"text": "\u{e007}"}))));
    }

    /// Presses the browser's Back.
    pub fn back(&self) {
        self.call("/back", json!({}));
    }

    /// Clicks a button twice, on a line so slow that both clicks are sent.
    pub fn click_twice(&self, selector: &str) {
        let slow = json!({"offline": false, "latency": 150, "downloadThroughput": -1, "uploadThroughput": -1});
        self.devtools("Network.enable", json!({}));
        self.devtools("Network.emulateNetworkConditions", slow);
        let script = format!(
            "for (const wait of [0, 100]) setTimeout(() => document.querySelector({selector:?}).click(), wait)"
        );
        self.leave(|| drop(self.script(&script)));
        self.devtools("Network.disable", json!({}));
    }

    #[track_caller]
    pub fn value(&self, selector: &str) -> Value {
        self.script(&format!("return document.querySelector({selector:?}).value"))
    }

    fn leave(&self, act: impl FnOnce()) {
        self.script("window.isOld = true");
        act();
        let question = json!({"script": "return !window.isOld && document.readyState == 'complete'", "args": []});
        assert!(eventually(|| self.try_call("/execute/sync", question.clone()) == Ok(json!(true))), "{}", self.text());
    }

    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) {
        let element = self.element(selector);
        self.call(&format!("{element}/clear"), json!({}));
        self.call(&format!("{element}/value"), json!({"text": text}));
    }

    pub fn text(&self) -> String {
        // A page that is loading anew has none.
        let answer = self.try_call("/execute/sync", json!({"script": "return document.body.innerText", "args": []}));
        answer.unwrap_or_default().as_str().unwrap_or_default().to_owned()
    }

    /// Waits until the page shows `words`.
    #[track_caller]
    pub fn shows(&self, words: &str) {
        assert!(eventually(|| self.text().contains(words)), "no {words:?} in\n{}", self.text());
    }

    /// The value of each field that is marked as wrong, and the message that it points to.
    pub fn mistakes(&self) -> Vec<(String, String)> {
        let script = "return [...document.querySelectorAll('[aria-invalid]')].map((field) =>
            [field.value, document.getElementById(field.getAttribute('aria-describedby')).innerText])";
        serde_json::from_value(self.script(script)).unwrap()
    }

    fn resize(&self, width: u32, height: u32) {
        self.devtools(
            "Emulation.setDeviceMetricsOverride",
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}),
        );
    }

    /// Checks the page with axe-core in light, in dark and in a narrow window, where nothing may stick out either.
    /// It saves a picture of each in the folder that `POOLCTL_SCREENSHOTS` names, if any.
    #[track_caller]
    pub fn inspect(&self, name: &str) {
        self.script(&std::fs::read_to_string(required("AXE")).unwrap());
        for (look, scheme, width) in [("narrow", "light", 360), ("dark", "dark", 1280), ("light", "light", 1280)] {
            self.devtools(
                "Emulation.setEmulatedMedia",
                json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
            );
            self.resize(width, 400);
            let faults = self.script(
                "return axe.run({preload: false}).then((found) => found.violations.map((one) => `${one.id}: ${one.nodes[0].html}`))",
            );
            assert_eq!(faults, json!([]), "{name}, {look}");
            let size =
                self.script("return [document.documentElement.scrollWidth, document.documentElement.scrollHeight]");
            assert_eq!(size[0], width, "{name}, {look}: the page is too wide");
            self.resize(width, size[1].as_u64().unwrap() as u32);
            if let Some(folder) = std::env::var_os("POOLCTL_SCREENSHOTS") {
                let picture = self.devtools("Page.captureScreenshot", json!({}));
                let bytes = from_base64(picture["data"].as_str().unwrap()).unwrap();
                std::fs::write(std::path::Path::new(&folder).join(format!("{name}-{look}.png")), bytes).unwrap();
            }
        }
    }
}
