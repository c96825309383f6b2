/* main PATH FLAG...: compiles standard input to standard output. */
#include <shale/shale.h>
#include <stdio.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

int main(int argc, const char* argv[]) {
  char source[4096];
  size_t size = fread(source, 1, sizeof source, stdin);
  shale_result* result = shale_compile(argv[1], source, size, argv + 2, (size_t)argc - 2, NULL, NULL);
  const void* output = shale_output(result, &size);
  const int succeeded = shale_succeeded(result);
#ifdef _WIN32
  _setmode(_fileno(stdout), _O_BINARY);
#endif
  fwrite(output, 1, size, stdout);
  fputs(shale_messages(result), stderr);
  shale_free(result);
  return succeeded ? 0 : 1;
}
