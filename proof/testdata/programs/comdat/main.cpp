// Inline functions, templates, their statics and their vtables exist once across three files.
#include "shared.h"

int main() {
  View mine = view();
  for (View v : {other_view(), peer_view()}) {
    printf("%d %d %d %d\n", v.counter == mine.counter, v.classify == mine.classify, (v.shape->*v.member)(), v.names["value"]);
    printf("%d %s\n", dynamic_cast<Polygon<3> *>(v.shape) != nullptr, typeid(*v.shape).name());
    for (int n = 0; n < 7; n++)
      printf("%d\n", v.classify(n));
    delete v.shape;
  }
}
