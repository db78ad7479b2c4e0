// Writes a JSON document with one long list item by item, in the bytes that `dump` would give for the whole.
#pragma once

#include "core/json.hpp"

namespace hnstune {

/// Takes a text piece by piece.
using TextSink = std::function<void(std::string_view piece)>;

class JsonList {
 public:
  /// The list will be the member `key` of the object `document`.
  JsonList(Json document, const std::string& key, int indent, TextSink sink);

  void add(const Json& item);
  /// Ends the document and its line.
  void finish();

 private:
  int indent_;
  TextSink sink_;
  std::string pending_, ending_;
  bool empty_ = true;
};

}  // namespace hnstune
