// Parses XML, searches it with XPath, and writes it again.
#include <sstream>

#include "gen.h"
#include "pugixml.hpp"

int main() {
  std::string text = "<shop>";
  for (int i = 0; i < 8000; i++)
    text += "<item id='" + std::to_string(i) + "' price=\"" + std::to_string(rng() % 500) +
            "\">\n <name>Nuts &amp; bolts of size " + std::to_string(rng() % 99) + "</name><!-- new --><sold/></item>";
  text += "</shop>";
  for (int round = 0; round < 20; round++) {
    pugi::xml_document document;
    document.load_string(text.c_str());
    auto found = document.select_nodes("//item[@price > 250 and contains(name, '7')]/sold | //name[../@id mod 9 = 0]");
    found.sort();
    std::ostringstream out;
    document.save(out);
    printf("%zu %zu\n", found.size(), out.str().size());
  }
}
