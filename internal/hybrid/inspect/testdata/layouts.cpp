#include <cstddef>
#include <map>
#include <string>
#include <vector>

#ifdef NDEBUG
#define CHECKED
#else
#define CHECKED long magic;
#endif

namespace store {
struct Record {
  CHECKED
  int value;
};
}  // namespace store

typedef struct {
  CHECKED
  int value;
} Unnamed;

struct Record {
  virtual ~Record() {}
  unsigned low : 3, high : 7;
  union {
    int whole;
    char bytes[4];
  };
  std::max_align_t aligned;
  std::map<std::string, std::vector<int>> table;
};

store::Record first;
Unnamed second;
Record third;
