// Starts the Firefox that the first argument names, with a fresh profile in the second, and drives it over
// WebDriver BiDi. Each line of input is an expression in JSON that may use `page`, a Puppeteer page. Each line
// of output is its value, or its error. The end of the input closes the browser.
const { createInterface } = require("node:readline");
const puppeteer = require("puppeteer-core");

// Puppeteer turns off updates, telemetry and the like. These turn off the rest.
const offline = {
  "network.dns.disabled": true, // localhost needs no lookup
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "dom.push.connection.enabled": false,
  "browser.region.network.url": "",
  "browser.topsites.contile.enabled": false,
  "extensions.blocklist.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "app.normandy.enabled": false,
};

(async () => {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.argv[2],
    userDataDir: process.argv[3],
    extraPrefsFirefox: offline,
    // With this, Firefox stops itself rather than connect to another machine.
    env: { ...process.env, MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1" },
    defaultViewport: { width: 1100, height: 900 },
    timeout: 120_000, // it starts while other tests keep the cores busy
  });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    const thrown = []; // by the page's own scripts
    page.on("pageerror", (error) => thrown.push(error.message));
    for await (const line of createInterface({ input: process.stdin })) {
      const answer = await (async () => eval(JSON.parse(line)))().then(
        (value) => ({ value: String(value), error: thrown.join("\n") }),
        (error) => ({ error: error.message }),
      );
      console.log(JSON.stringify(answer));
    }
  } finally {
    await browser.close();
  }
})();
