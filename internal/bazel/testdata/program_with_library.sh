# Builds main, which exits with status 5 while its libneeded.so has the symbol version NEW.
echo 'int needed(void) { return 5; }' >needed.c
echo 'int needed(void); int main(void) { return needed(); }' >main.c
for version in OLD NEW; do
  echo "$version { needed; };" >versions
  cc -shared -fPIC -Wl,--version-script=versions needed.c -o "$version.so"
done
cp NEW.so libneeded.so
cc main.c -L. -lneeded -Wl,-rpath,"$PWD" -o main
