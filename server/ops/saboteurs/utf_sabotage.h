// What instrumented C++ calls. UTF_SABOTAGE is the site that is on, and UTF_REACHED a file for those that run.
// Each folder gets a copy. It keeps to C++11.
#ifndef UTF_SABOTAGE_H
#define UTF_SABOTAGE_H
#ifdef __GNUC__
#pragma GCC system_header
#endif

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace utf_sabotage {

inline bool at(int site) {
  static const int active = std::getenv("UTF_SABOTAGE") ? std::atoi(std::getenv("UTF_SABOTAGE")) : 0;
  static std::FILE* const log = std::getenv("UTF_REACHED") ? std::fopen(std::getenv("UTF_REACHED"), "a") : nullptr;
  if (log) {
    // Never freed, since destructors of statics may still come here.
    static std::mutex& turn = *new std::mutex;
    static std::set<int>& seen = *new std::set<int>;
    std::lock_guard<std::mutex> lock(turn);
    if (seen.insert(site).second) {
      std::fprintf(log, "%d\n", site);
      std::fflush(log);
    }
  }
  return site == active;
}

template <class T>
typename std::enable_if<std::is_default_constructible<T>::value, T>::type nothing() {
  return T();
}

template <class T>
typename std::enable_if<!std::is_default_constructible<T>::value, T>::type nothing() {
  std::abort();
}

// A site counts as run only for a type that can be made wrong.
template <class T>
typename std::enable_if<!std::is_arithmetic<T>::value && !std::is_enum<T>::value>::type change(int, T&) {}

template <class T>
typename std::enable_if<std::is_arithmetic<T>::value>::type change(int site, T& value) {
  if (at(site)) value = static_cast<T>(value + 1);
}

template <class T>
typename std::enable_if<std::is_enum<T>::value>::type change(int site, T& value) {
  if (at(site)) value = static_cast<T>(static_cast<long long>(value) ^ 1);
}

inline void change(int site, bool& value) {
  if (at(site)) value = !value;
}

inline void change(int site, std::string& value) {
  if (at(site)) value = "~" + std::string(value.rbegin(), value.rend()) + "~";
}

template <class T>
typename std::enable_if<std::is_arithmetic<T>::value || std::is_same<T, std::string>::value>::type change(
    int site, std::vector<T>& value) {
  if (at(site)) value.insert(value.begin(), T());
}

template <class T>
T returned(int site, T value) {
  change(site, value);
  return value;
}

}  // namespace utf_sabotage

#endif
