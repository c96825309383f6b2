/* shale's interface for C, and for languages that call C. shale.hpp wraps it for C++.
 *
 * There is no global state, and any function can be called from many threads at once. */
#ifndef SHALE_SHALE_H
#define SHALE_SHALE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct shale_result shale_result;

typedef struct shale_file {
  const char* path; /* names the file in messages; equal paths must mean the same file */
  const char* text;
  size_t size;
} shale_file;

/* Answers an `#include` in the file `includer`. `name` is as the shader wrote it, and `is_angled`
 * tells <name> from "name". The callback fills `found` and returns 1. If there is no such file it
 * returns 0, and may put the reason in found->text and found->size. shale copies what `found`
 * points to before it calls the callback again. */
typedef int (*shale_include_fn)(void* user, const char* name, const char* includer, int is_angled,
                                shale_file* found);

/* Compiles the `size` bytes at `source`. `path` is never opened: it names the source in messages,
 * and its ending gives the language and the stage.
 *
 * `flags` are those of `shale compile`. They may instead be a whole argument list of DXC, which is
 * known by its -spirv, or of glslc, which must start with the word "glslc"; then that program's
 * defaults apply. A list may name the input, and `path` may then be NULL. It may also name output
 * files, but no file is ever written.
 *
 * With an `include` callback no file is read. With NULL, included files are read from disk.
 *
 * The result is NULL only if memory runs out. The functions below take NULL as a failed result. */
shale_result* shale_compile(const char* path, const void* source, size_t size,
                            const char* const* flags, size_t flag_count, shale_include_fn include,
                            void* user);

/* Like shale_compile, but the output is the JSON of `shale reflect`. */
shale_result* shale_reflect(const char* path, const void* source, size_t size,
                            const char* const* flags, size_t flag_count, shale_include_fn include,
                            void* user);

void shale_free(shale_result* result);

/* The pointers that the functions below return are valid until the result is freed. */

int shale_succeeded(const shale_result* result);

/* Gives the words of the module, or text with a zero byte after it. `size` is in bytes. */
const void* shale_output(const shale_result* result, size_t* size);

/* All diagnostics, as a terminal would show them. */
const char* shale_messages(const shale_result* result);

enum { SHALE_NOTE = 0, SHALE_WARNING = 1, SHALE_ERROR = 2, SHALE_REMARK = 3 };

/* Lines and columns start at 1, and columns count bytes. The end is just past the last byte. */
typedef struct shale_range {
  uint32_t line, column;
  uint32_t end_line, end_column;
} shale_range;

/* An edit that removes a fault: `replacement` takes the place of `range` in the diagnostic's file.
 * An empty range means an insertion. */
typedef struct shale_fix {
  shale_range range;
  const char* replacement;
} shale_fix;

/* Later releases may add fields at the end of this struct. */
typedef struct shale_diagnostic {
  int severity;
  const char* message;
  const char* path;      /* empty for a note with no place */
  uint32_t line, column; /* from 1; 0 for a message about a whole file */
  const char* id;        /* the kind, such as "syntax"; a note has the id of what it explains */
  shale_range range;     /* all 0 for a note, and for a message about a whole file */
  const shale_fix* fix;  /* NULL if none is known */
} shale_diagnostic;

/* Gives NULL if `index` is past the last diagnostic. A note follows the diagnostic that it
 * explains. */
const shale_diagnostic* shale_diagnostic_at(const shale_result* result, size_t index);

/* Lists the files that were included, also after a failed compile. Gives NULL past the last. */
const char* shale_included_path_at(const shale_result* result, size_t index);

/* The version of the library, such as "0.1.0". */
const char* shale_version(void);

#ifdef __cplusplus
}
#endif

#endif
