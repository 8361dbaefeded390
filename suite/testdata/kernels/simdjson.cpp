// Parsing, minifying and validating UTF-8, with the code that simdjson picks for the processor.
#include "gen.h"
#include "simdjson.h"

static std::string document() {
  std::string words(gen_text(1 << 16), 1 << 16), json = "[";
  std::replace(words.begin(), words.end(), '\n', ' ');
  for (int i = 0; i < 2000; i++) {
    json += "\n  {\"id\": " + std::to_string(rng());
    json += ", \"score\": " + std::to_string(rng() / 977.0);
    json += ", \"seen\": [true, null], \"name\": \"Zoë \\\"é\\\"\", \"text\": \"";
    size_t start = rng() % 60000;
    json += words.substr(start, rng() % 200) + "\"},";
  }
  return json + "0]";
}

int main() {
  simdjson::padded_string json(document());
  std::string minified(json.size(), ' ');
  simdjson::dom::parser parser;
  uint64_t sum = 0;
  for (int round = 0; round < 1000; round++) {
    size_t size;
    simdjson::dom::array records;
    if (parser.parse(json).get(records) || simdjson::minify(json.data(), json.size(), minified.data(), size))
      return 1;
    sum += records.at(round)["id"].get_uint64() + size + simdjson::validate_utf8(json.data(), json.size());
  }
  printf("%s %08x\n", simdjson::get_active_implementation()->name().c_str(), fnv(&sum, sizeof sum));
}
