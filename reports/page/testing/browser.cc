#include "reports/page/testing/browser.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>

#include "reports/formats/json_reader.h"
#include "runtime/base/process.h"

namespace tare::reports::testing {

std::string Browser::find() {
  if (const char* given = std::getenv("TARE_CHROMIUM")) return given;
  for (const char* name : {"chromium", "chromium-browser", "google-chrome"}) {
    if (std::string path = find_program(name); !path.empty()) return path;
  }
  return "";
}

Browser::Browser(const std::string& program) {
  Strings words{program,
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--remote-debugging-pipe",
                "--user-data-dir=" + profile_.path(),
                "about:blank"};
  if (geteuid() == 0) words.emplace_back("--no-sandbox");  // It won't start otherwise.
  auto [ours, theirs] = socket_pair(SOCK_STREAM);
  socket_ = std::move(ours);
  // Chromium reads from 3 and writes to 4.
  pid_ = start_program(
      words, {.descriptors = {kNullDevice, kNullDevice, kNullDevice, theirs.get(), theirs.get()}});
}

Browser::~Browser() {
  kill(pid_, SIGTERM);
  socket_.close();
  wait_for_exit(pid_);
}

Json Browser::receive() {
  constexpr int kPatienceMs = 240'000;
  std::array<char, 1 << 16> block{};
  while (unread_.find('\0') == std::string::npos) {
    pollfd readable{.fd = socket_.get(), .events = POLLIN};
    const ssize_t got =
        poll(&readable, 1, kPatienceMs) > 0 ? read(readable.fd, block.data(), block.size()) : 0;
    if (got <= 0) throw std::runtime_error("Chromium has ended, or is silent");
    unread_.append(block.data(), static_cast<std::size_t>(got));
  }
  const std::string text = unread_.substr(0, unread_.find('\0'));
  unread_.erase(0, text.size() + 1);
  Json message = parse_json(text);
  const std::string event = JsonNode(message)["method"].text_or("");
  if (contains({"Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled",
                "Page.javascriptDialogOpening"},
               event) ||
      (event == "Network.requestWillBeSent" && message["params"]["request"]["url"] != url_)) {
    incidents_.push_back(text);
  }
  return message;
}

Json Browser::call(const std::string& method, Json parameters) {
  Json request{{"id", ++last_id_}, {"method", method}, {"params", std::move(parameters)}};
  if (!session_.empty()) request["sessionId"] = session_;
  const std::string text = request.dump() + '\0';
  if (send(socket_.get(), text.data(), text.size(), MSG_NOSIGNAL) < 0) {
    throw std::runtime_error("Chromium has ended");
  }
  Json reply = receive();
  while (reply["id"] != last_id_) reply = receive();
  if (reply.contains("error") || reply["result"].contains("exceptionDetails")) {
    throw std::runtime_error(request.dump() + " gave " + reply.dump());
  }
  return reply["result"];
}

void Browser::open(const std::string& path) {
  if (session_.empty()) {
    const Json target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
    session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"]
                   .text();
    for (const std::string domain : {"Log", "Network", "Page", "Runtime"}) call(domain + ".enable");
  }
  url_ = "file://" + path;
  call("Page.navigate", {{"url", url_}});
  const std::string loaded =
      "document.readyState == 'complete' && location.href == " + Json(url_).dump();
  while (evaluate(loaded) != true) usleep(20'000);
}

void Browser::resize(int width, bool is_phone) {
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", 800}, {"deviceScaleFactor", 1}, {"mobile", is_phone}});
  call("Emulation.setTouchEmulationEnabled", {{"enabled", is_phone}});
}

Json Browser::evaluate(const std::string& expression) {
  return call("Runtime.evaluate", {{"expression", expression},
                                   {"includeCommandLineAPI", true},
                                   {"awaitPromise", true},
                                   {"returnByValue", true}})["result"]["value"];
}

std::string Browser::text_of(const std::string& selector) {
  return evaluate("$$(" + Json(selector).dump() +
                  ").filter(e => e.checkVisibility()).map(e => e.innerText).join('|')")
      .text();
}

Json Browser::middle_of(const std::string& selector) {
  // Waits for the scroll to be painted, or input would reach whatever was there before.
  return evaluate(R"((async e => {
    e.scrollIntoView({block: 'center', inline: 'center'});
    for (const frame of [1, 2]) await new Promise(requestAnimationFrame);
    const box = e.getBoundingClientRect();
    return {x: box.x + box.width / 2, y: box.y + box.height / 2};
  })($()" + Json(selector).dump() +
                  "))");
}

void Browser::hover(const std::string& selector) {
  Json event = middle_of(selector);
  event["type"] = "mouseMoved";
  call("Input.dispatchMouseEvent", event);
}

void Browser::click(const std::string& selector) {
  Json event = middle_of(selector);
  for (const char* type : {"mousePressed", "mouseReleased"}) {
    event.update({{"type", type}, {"button", "left"}, {"clickCount", 1}});
    call("Input.dispatchMouseEvent", event);
  }
}

void Browser::tap(const std::string& selector) {
  call("Input.dispatchTouchEvent",
       {{"type", "touchStart"}, {"touchPoints", std::vector<Json>{middle_of(selector)}}});
  call("Input.dispatchTouchEvent", {{"type", "touchEnd"}, {"touchPoints", Json::array()}});
  middle_of(selector);  // Its frames let the touch's events run.
}

void Browser::press(const std::string& selector, const std::string& key) {
  evaluate("$(" + Json(selector).dump() + ").focus()");
  for (const char* type : {"keyDown", "keyUp"}) {
    call("Input.dispatchKeyEvent",
         {{"type", type}, {"key", key}, {"text", key == "Enter" ? "\r" : ""}});
  }
}

}  // namespace tare::reports::testing
