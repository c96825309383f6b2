/* shale for C, and for languages that call C. shale.hpp wraps it for C++.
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
  const char* path; /* names it in messages; equal paths must mean the same file */
  const char* text;
  size_t size;
} shale_file;

/* Answers `#include`. `name` is as the shader has it, and `is_angled` tells <name> from "name".
 * It fills `found` and returns 1, or returns 0, and may then give the reason as `text` and `size`.
 * What `found` points to is copied before the next call. */
typedef int (*shale_include_fn)(void* user, const char* name, const char* includer, int is_angled,
                                shale_file* found);

/* As `shale compile PATH FLAGS`, with the file's bytes in memory. `path` is not opened; it gives
 * the language and the stage. With `include`, no file is read at all; with NULL, includes come from
 * disk. It returns NULL only if memory runs out; the functions below take that as a failed result.
 */
shale_result* shale_compile(const char* path, const void* source, size_t size,
                            const char* const* flags, size_t flag_count, shale_include_fn include,
                            void* user);

/* The same for `shale reflect`, whose JSON is the output. */
shale_result* shale_reflect(const char* path, const void* source, size_t size,
                            const char* const* flags, size_t flag_count, shale_include_fn include,
                            void* user);

void shale_free(shale_result* result);

/* What these return lasts as long as the result. */

int shale_succeeded(const shale_result* result);

/* SPIR-V words, or text with a zero byte after it. `size` is in bytes. */
const void* shale_output(const shale_result* result, size_t* size);

/* All diagnostics, as a terminal would show them. */
const char* shale_messages(const shale_result* result);

enum { SHALE_NOTE = 0, SHALE_WARNING = 1, SHALE_ERROR = 2, SHALE_REMARK = 3 };

/* Later releases may add fields at its end. */
typedef struct shale_diagnostic {
  int severity;
  const char* message;
  const char* path;      /* empty for a note with no place */
  uint32_t line, column; /* from 1; 0 for a message about a whole file */
} shale_diagnostic;

/* Each gives NULL past the last. A note follows what it explains. */
const shale_diagnostic* shale_diagnostic_at(const shale_result* result, size_t index);
const char* shale_included_path_at(const shale_result* result, size_t index);

/* Such as "0.1.0". */
const char* shale_version(void);

#ifdef __cplusplus
}
#endif

#endif
