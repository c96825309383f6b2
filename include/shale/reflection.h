/* The interface of a compiled shader, as plain data. docs/reflection.md has a worked example, and
 * reflection.hpp wraps this for C++.
 *
 * All data belongs to the shale_result, is read-only, and lasts until shale_free. Later releases
 * may add fields at the end of any struct, and values to any enum. That is why every list is an
 * array of pointers. Strings are never NULL. */
#ifndef SHALE_REFLECTION_H
#define SHALE_REFLECTION_H

#include "shale/shale.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The value of a number that is absent, such as the location of a built-in. */
#define SHALE_NONE 0xFFFFFFFFu
/* As a constant_id: the value is computed from specialization constants. */
#define SHALE_COMPUTED 0xFFFFFFFEu

/* Types */

enum {
  SHALE_TYPE_OTHER = 0,
  SHALE_TYPE_SCALAR = 1,
  SHALE_TYPE_VECTOR = 2,
  SHALE_TYPE_MATRIX = 3,
  SHALE_TYPE_ARRAY = 4,
  SHALE_TYPE_STRUCT = 5,
  SHALE_TYPE_REFERENCE = 6, /* a buffer's 64-bit device address */
  SHALE_TYPE_IMAGE = 7,
  SHALE_TYPE_SAMPLER = 8,
  SHALE_TYPE_COMBINED_IMAGE_SAMPLER = 9,
  SHALE_TYPE_ACCELERATION_STRUCTURE = 10
};

enum {
  SHALE_SCALAR_NONE = 0,
  SHALE_SCALAR_BOOL = 1, /* stored as a 32-bit integer */
  SHALE_SCALAR_INT = 2,
  SHALE_SCALAR_UINT = 3,
  SHALE_SCALAR_FLOAT = 4,        /* IEEE 754 */
  SHALE_SCALAR_ENCODED_FLOAT = 5 /* such as bfloat16; the type's name says which */
};

/* The values of SPIR-V's Dim. */
enum {
  SHALE_DIM_1D = 0,
  SHALE_DIM_2D = 1,
  SHALE_DIM_3D = 2,
  SHALE_DIM_CUBE = 3,
  SHALE_DIM_RECT = 4,
  SHALE_DIM_BUFFER = 5,
  SHALE_DIM_SUBPASS = 6
};

/* A type as HLSL spells it. For an array, all but `spelling` describe the innermost element. */
typedef struct shale_hlsl_type {
  const char* spelling;   /* such as "min16float4x3[2]" */
  const char* base_name;  /* of the component, the struct or the enum, such as "min16float" */
  int kind;               /* SHALE_TYPE_SCALAR, _VECTOR, _MATRIX, _STRUCT or _OTHER */
  uint32_t rows, columns; /* a vector is one row */
  int is_row_major;       /* in HLSL's sense, which is the opposite of SPIR-V's */
} shale_hlsl_type;

typedef struct shale_member shale_member;

/* A type of the SPIR-V module, with its layout. */
typedef struct shale_type {
  int kind;
  const char* name; /* a struct's own, or GLSL's, such as "vec3"; empty for arrays and references */
  /* In bytes, up to the end of its last scalar. It is 0 for an array with no length, and for an
   * array or a struct that is not in a buffer. */
  uint64_t size;

  int scalar;             /* the type of a component, or an image's sampled type */
  uint32_t scalar_bits;   /* the width of that scalar */
  uint32_t rows, columns; /* a vector is one column */
  /* The bytes between the elements of an array, or between the columns of a matrix, or between its
   * rows if `is_row_major`. */
  uint32_t stride;
  int is_row_major;

  const struct shale_type* element; /* of an array, or what a reference points to */
  uint32_t length;                  /* of an array, before specialization; 0 if it has none */
  uint32_t length_constant_id;      /* the constant that sets it, SHALE_NONE or SHALE_COMPUTED */

  size_t member_count;
  const shale_member* const* members;

  /* For an image, with or without its sampler. */
  int dimension;
  int is_arrayed, is_multisampled;
  uint32_t format; /* SPIR-V's Image Format; 0 if it is not stated */
} shale_type;

struct shale_member {
  const char* name;
  const shale_type* type;
  uint32_t offset;   /* in bytes from the start of its struct, or SHALE_NONE */
  uint32_t location; /* in a block of inputs or outputs, or SHALE_NONE */
  uint32_t built_in; /* SPIR-V's BuiltIn, or SHALE_NONE */
  /* The member's initial value, or NULL. The application must copy these bytes to `offset`. */
  const void* initializer;
  size_t initializer_size;
  const shale_hlsl_type* hlsl; /* NULL unless the source is HLSL */
};

/* Resources */

/* The values from 0 up are those of VkDescriptorType. */
enum {
  SHALE_DESCRIPTOR_SAMPLER = 0,
  SHALE_DESCRIPTOR_COMBINED_IMAGE_SAMPLER = 1,
  SHALE_DESCRIPTOR_SAMPLED_IMAGE = 2,
  SHALE_DESCRIPTOR_STORAGE_IMAGE = 3,
  SHALE_DESCRIPTOR_UNIFORM_TEXEL_BUFFER = 4,
  SHALE_DESCRIPTOR_STORAGE_TEXEL_BUFFER = 5,
  SHALE_DESCRIPTOR_UNIFORM_BUFFER = 6,
  SHALE_DESCRIPTOR_STORAGE_BUFFER = 7,
  SHALE_DESCRIPTOR_INPUT_ATTACHMENT = 10,
  SHALE_DESCRIPTOR_ACCELERATION_STRUCTURE = 1000150000,
  SHALE_DESCRIPTOR_NONE = -1, /* push constants and shader records */
  /* These occur only in a module for OpenGL. */
  SHALE_DESCRIPTOR_LOOSE_UNIFORM = -2,
  SHALE_DESCRIPTOR_ATOMIC_COUNTER = -3
};

enum {
  SHALE_HLSL_CBUFFER = 0, /* also $Globals and ConstantBuffer<T> */
  SHALE_HLSL_TBUFFER = 1, /* also TextureBuffer<T> */
  SHALE_HLSL_TEXTURE = 2,
  SHALE_HLSL_TYPED_BUFFER = 3,
  SHALE_HLSL_STRUCTURED_BUFFER = 4,
  SHALE_HLSL_APPEND_BUFFER = 5,
  SHALE_HLSL_CONSUME_BUFFER = 6,
  SHALE_HLSL_BYTE_ADDRESS_BUFFER = 7,
  SHALE_HLSL_SAMPLER = 8,
  SHALE_HLSL_SUBPASS_INPUT = 9,
  SHALE_HLSL_ACCELERATION_STRUCTURE = 10
};

/* A resource as an HLSL source declares it. */
typedef struct shale_hlsl_resource {
  const char* spelling; /* such as "RWStructuredBuffer<Particle>" */
  int kind;
  char register_class;      /* 'b', 't', 's' or 'u'; 0 for push constants and shader records */
  uint32_t register_number; /* SHALE_NONE unless the source states it */
  uint32_t space;           /* 0 unless the source states it */
  const shale_hlsl_type* element; /* the template's argument, or NULL */
  int is_heap; /* it is ResourceDescriptorHeap or SamplerDescriptorHeap, read as this type */
} shale_hlsl_resource;

typedef struct shale_resource {
  const char* name; /* of the variable, or of its block if the variable has none */
  int descriptor_type;
  uint32_t set, binding;  /* or SHALE_NONE */
  uint32_t count;         /* of descriptors, before specialization; 0 for an array with no length */
  const shale_type* type; /* of one descriptor */
  const shale_type* array_type;      /* of the whole variable if it is an array, or else NULL */
  uint64_t block_size;               /* a buffer's bytes, not counting an array with no length */
  int is_used;                       /* by this entry point, in the code that was written */
  const unsigned char* used_members; /* for each member of a block, 1 if it is used; or NULL */
  int is_read_only, is_write_only;   /* as a storage buffer or a storage image is declared */
  int is_comparison;                 /* a sampler for depth comparisons */
  uint32_t input_attachment_index;   /* or SHALE_NONE */
  uint32_t spirv_id;                 /* of its OpVariable */

  /* For OpenGL: a loose uniform's location, an atomic counter's offset, or SHALE_NONE. */
  uint32_t location, offset;
  const void* initializer; /* of a loose uniform, packed as glUniform takes it; or NULL */
  size_t initializer_size;

  /* HLSL's buffers can need a second descriptor: a counter, or a view of a byte address buffer as
   * 64-bit integers. Each is NULL where it does not apply. If the shader uses only the second
   * descriptor, its `owner` may be missing from the entry point's resources and needs no binding.
   */
  const struct shale_resource* counter;
  const struct shale_resource* owner; /* in a second descriptor, the buffer that it belongs to */
  const shale_hlsl_resource* hlsl;    /* NULL for a counter, and unless the source is HLSL */
} shale_resource;

/* Inputs and outputs */

typedef struct shale_semantic {
  const char* name; /* in the source's own case, without the index; empty if there is none */
  uint32_t index;
  int is_system_value;
  const char* variable;        /* the parameter, field or function that has it */
  const shale_hlsl_type* type; /* for one vertex */
} shale_semantic;

typedef struct shale_stage_variable {
  const char* name; /* of the variable, or of its block if the variable has none */
  const shale_type* type;
  uint32_t location; /* or SHALE_NONE */
  uint32_t component;
  uint32_t index;    /* of a colour for dual-source blending */
  uint32_t built_in; /* SPIR-V's BuiltIn, or SHALE_NONE; for a block, see its members */
  int is_used;       /* by this entry point, in the code that was written */
  const unsigned char* used_members; /* for each member of a struct, 1 if it is used; or NULL */
  uint32_t spirv_id;                 /* of its OpVariable */
  /* HLSL's semantics. Several can share one built-in variable, as clip distances do. */
  size_t semantic_count;
  const shale_semantic* const* semantics;
} shale_stage_variable;

/* The module */

/* The values of VkShaderStageFlagBits. */
enum {
  SHALE_STAGE_VERTEX = 0x1,
  SHALE_STAGE_TESSELLATION_CONTROL = 0x2,
  SHALE_STAGE_TESSELLATION_EVALUATION = 0x4,
  SHALE_STAGE_GEOMETRY = 0x8,
  SHALE_STAGE_FRAGMENT = 0x10,
  SHALE_STAGE_COMPUTE = 0x20,
  SHALE_STAGE_TASK = 0x40,
  SHALE_STAGE_MESH = 0x80,
  SHALE_STAGE_RAY_GENERATION = 0x100,
  SHALE_STAGE_ANY_HIT = 0x200,
  SHALE_STAGE_CLOSEST_HIT = 0x400,
  SHALE_STAGE_MISS = 0x800,
  SHALE_STAGE_INTERSECTION = 0x1000,
  SHALE_STAGE_CALLABLE = 0x2000
};

/* An entry point. Its lists are in the order in which shale read the declarations. */
typedef struct shale_entry_point {
  const char* name;          /* in the module */
  const char* hlsl_function; /* its name in an HLSL source; else empty */
  uint32_t stage;
  uint32_t workgroup_size[3];              /* before specialization; 0 in a stage that has none */
  uint32_t workgroup_size_constant_ids[3]; /* each a constant_id, SHALE_NONE or SHALE_COMPUTED */

  size_t resource_count;
  const shale_resource* const* resources;
  const shale_resource* push_constants; /* or NULL */
  const shale_resource* shader_record;  /* or NULL */

  size_t input_count;
  const shale_stage_variable* const* inputs;
  size_t output_count;
  const shale_stage_variable* const* outputs;
} shale_entry_point;

typedef struct shale_specialization_constant {
  const char* name;
  uint32_t constant_id;
  const shale_type* type;
  uint64_t default_bits; /* the default value, in the low type->scalar_bits bits */
  uint32_t spirv_id;
} shale_specialization_constant;

typedef struct shale_reflection {
  size_t entry_point_count;
  const shale_entry_point* const* entry_points;
  size_t constant_count;
  const shale_specialization_constant* const* constants;
} shale_reflection;

/* Like shale_compile, with the same SPIR-V as its output, but it also describes that SPIR-V. It
 * fails if the flags ask for an output other than SPIR-V. */
shale_result* shale_compile_with_reflection(const char* path, const void* source, size_t size,
                                            const char* const* flags, size_t flag_count,
                                            shale_include_fn include, void* user);

/* The reflection of a result from shale_compile_with_reflection or shale_reflect. It is NULL for
 * any other result, and for one that failed. */
const shale_reflection* shale_get_reflection(const shale_result* result);

#ifdef __cplusplus
}
#endif

#endif
