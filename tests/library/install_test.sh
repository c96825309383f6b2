#!/usr/bin/env bash
# install_test.sh BUILD: installs the build, moves the prefix, and uses every part as a user would.
set -euo pipefail
trap 'echo "failed on line $LINENO" >&2' ERR
build=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$(dirname "$0")/sample" "$work/my sample"
cd "$work"

cmake --install "$build" --prefix first >/dev/null
mv first prefix
PATH=$work/prefix/bin:$PATH
libraries=$(dirname "$(find "$work/prefix" -name libshale.a)")
used=$(ldd prefix/bin/shale-full "$libraries"/*.so "$libraries"/shale/libshaderc_shared.so)
[[ $used != *"$(dirname "$build")"/* && $used != *"not found"* ]]

cmake -S "my sample" -B out -G Ninja "-DCMAKE_PREFIX_PATH=$work/prefix" >/dev/null
ninja -C out >/dev/null
colour() { shale run "$1" --size 1x1; }
[[ $(colour out/spirv/tint.frag.spv) == *"0.25 0.25 0.25 1"* ]]
[[ $(ninja -C out) == *"no work to do"* ]]
echo '#define TINT vec3(0.5)' >"my sample/tint.glsl"
touch -d '+2 seconds' "my sample/tint.glsl"
ninja -C out >/dev/null
[[ $(colour out/spirv/tint.frag.spv) == *"0.5 0.5 0.5 1"* ]]

# Each library writes the same module as the program.
shader="my sample/tint.frag"
read -ra flags < <(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags --libs --static shale)
cc -std=c99 -pedantic -Werror -static "my sample/main.c" "${flags[@]}" -o out/with-pkg-config
for kind in shale shared full pkg-config; do
  "out/with-$kind" "$shader" -DALPHA=1.0 <"$shader" | cmp - out/spirv/tint.frag.spv
done
[[ $(out/with-shared a.spv <out/spirv/tint.frag.spv 2>&1 || true) == *shale-full* ]]

# The C++ header needs no exceptions, even for an include callback.
c++ -std=c++17 -fno-exceptions -Wall -Werror "my sample/no_exceptions.cpp" -static "${flags[@]}" -o out/no-exceptions
out/no-exceptions

exported() { nm --defined-only --extern-only --format=just-symbols "$@"; }
[[ $(exported "$libraries/libshale.a" | sort) == "$(exported -D "$libraries/libshale.so" | sort)" ]]
[[ $(exported -D "$libraries/libshale-full.so" | sort) == "$(grep -oP '\bshale_\w+(?=\()' -h prefix/include/shale/*.h | sort -u)" ]]
[[ $(exported -D "$libraries/shale/libshaderc_shared.so" | grep -c '^shaderc_') == 45 ]]

shale-glslc -DALPHA=0.0 "$shader" -o a.spv
shale-spirv-opt -O a.spv -o b.spv
[[ $(colour b.spv) == *"0.5 0.5 0.5 0"* ]]

grep -q 'emit=glsl' prefix/share/man/man1/shale.1
source prefix/share/bash-completion/completions/shale
COMP_WORDS=(shale ana) COMP_CWORD=1
_shale
[[ ${COMPREPLY[*]} == analyze ]]
