#include <cstdio>
#include <leveldb/db.h>

int main() {
  leveldb::Options options;
  options.create_if_missing = true;
  leveldb::DB *db;
  std::puts(leveldb::DB::Open(options, "store", &db).ToString().c_str());
  for (int i = 0; i < 2000; i++) db->Put({}, "key" + std::to_string(i), std::string(20, 'a' + i % 26));
  db->Delete({}, "key7");
  db->CompactRange(nullptr, nullptr);
  for (const char *key : {"key1999", "key7"}) {
    std::string value, status = db->Get({}, key, &value).ToString();
    std::printf("%s: %s %s\n", key, status.c_str(), value.c_str());
  }
  delete db;
  return !leveldb::DestroyDB("store", options).ok();
}
