#pragma once

#include "front/hlsl/check/symbols.h"

// Template argument deduction.
//
// A "pattern" is a type in which a template's parameters stand for themselves. For
// `template <class T, int N> T sum(vector<T, N> v)`, the pattern of `v` is
// vector<Parameter 0, Parameter 1>. Matching it against float3 deduces T = float and N = 3.
namespace shale::hlsl {

// The pattern that consists of just the template parameter at `position`.
const Type* parameter_type(Types& types, const Template& generic, size_t position);
// A pattern that matches anything and deduces nothing, as for `typename T::Element` or `N + 1`.
const Type* unknown_type(Types& types);
// The pattern of a built-in template (`object`) or a declared one (`generic`) with these arguments.
// With neither, it is an array, and the arguments are its element and its length.
const Type* pattern_of(Types& types, const ObjectInfo* object, Template* generic,
                       TypeList arguments);
// The pattern of `P<arguments>`, where P is a template template parameter.
const Type* pattern_of_parameter(Types& types, const Type* parameter, TypeList arguments);
// A template that is itself passed as a template argument.
const Type* template_as_argument(Types& types, Template& generic);

bool any_is_dependent(TypeList types);
// Two constants are the same argument if their values are equal, whatever their integer types.
bool are_same_argument(const Type* a, const Type* b);
// Whether `pattern` mentions a parameter whose position is `first` or later.
bool has_parameter_from(const Type* pattern, size_t first);

// Matches `actual` against `pattern`, and fills the null entries of `parameters`. Gives false if
// they cannot match. The first `given` parameters were written explicitly, and match anything.
bool deduce(Types& types, const Type* pattern, const Type* actual, TypeVector& parameters,
            size_t given = 0);
// Approximates C++'s partial ordering: of two templates that match, the higher number wins.
int specificity(const Template& generic);

}  // namespace shale::hlsl
