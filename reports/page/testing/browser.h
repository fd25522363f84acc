// Headless Chromium, driven through a socket pair by the DevTools protocol, so that the pointer,
// the keys and the screen's size are real ones as far as a page can tell.
#pragma once

#include <sys/types.h>

#include <string>

#include "reports/formats/json.h"
#include "runtime/base/owned_fd.h"
#include "runtime/base/paths.h"
#include "runtime/base/strings.h"

namespace tare::reports::testing {

// Every member throws std::runtime_error if Chromium fails or falls silent.
class Browser {
 public:
  // TARE_CHROMIUM, or else the first on PATH; empty if there is none.
  static std::string find();

  explicit Browser(const std::string& program);
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  Json call(const std::string& method, Json parameters = Json::object());
  void open(const std::string& path);
  void resize(int width, bool is_phone);

  // The value of an expression, in which $(selector) and $$(selector) find elements.
  Json evaluate(const std::string& expression);
  std::string text_of(const std::string& selector);

  // These aim at the middle of the first element that matches, having scrolled it into view.
  void hover(const std::string& selector);
  void click(const std::string& selector);
  void tap(const std::string& selector);
  // "Enter", "ArrowRight" or "Escape", on the element that `selector` focuses.
  void press(const std::string& selector, const std::string& key);

  // Errors and dialogues, and requests for anything but the pages opened.
  const Strings& incidents() const { return incidents_; }

 private:
  Json receive();
  Json middle_of(const std::string& selector);

  ScratchFolder profile_;
  OwnedFd socket_;
  pid_t pid_ = 0;
  int last_id_ = 0;
  std::string session_;
  std::string unread_;
  std::string url_;
  Strings incidents_;
};

}  // namespace tare::reports::testing
