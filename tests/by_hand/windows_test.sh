#!/usr/bin/env bash
# windows_test.sh [FOLDER [EVERY]]: checks under Wine that shale.exe and shale.dll write the same
# bytes as build/shale, for our own shaders and for one in EVERY lines of FOLDER/jobs.txt.
set -euo pipefail
trap 'echo "failed on line $LINENO" >&2' ERR
folder=$(realpath "${1:-$(dirname "$0")/../../examples}")
cd "$(dirname "$0")/../.."
root=$PWD
scripts/build-windows >/dev/null
scripts/apt-install wine wine64 >&2
work=$(mktemp -d)
export WINEPREFIX=$work/wine WINEDEBUG=-all LC_ALL=C.UTF-8
mkdir "$WINEPREFIX"
wineserver -p
trap 'wineserver -k; rm -rf "$work"' EXIT
wineboot >/dev/null 2>&1

count=0
compare() {
  "$root/build/shale" "$@" >"$work/linux" </dev/null
  wine "$root/build-windows/shale.exe" "$@" >"$work/windows" </dev/null
  cmp "$work/linux" "$work/windows" || { echo "differs: $*" >&2 && false; }
  count=$((count + 1))
}

for shader in bench/{training,kernels}/*.comp bench/training/*.{vert,hlsl} examples/*.frag; do
  for flag in -O0 -O -Os -g; do compare compile "$flag" "$shader" -o -; done
done
compare analyze examples/lights.frag

cd "$folder"
while read -r line; do
  mapfile -d '' words < <(xargs printf '%s\0' <<<"$line")
  if [[ " $line " == *" -spirv "* ]]; then compare dxc "${words[@]}" -Fo -; else compare glslc -O "${words[@]}" -o -; fi
done < <(grep -v '^#\|^$' jobs.txt | awk "(NR - 1) % ${2:-1} == 0")

# Checks backslashes and non-ASCII paths, replacing an old output, and refusing to replace a source.
cd "$work"
cp -r "$root/tests/library/sample" "größe"
"$root/build/shale" compile -DALPHA=1.0 größe/tint.frag -o linux.spv
echo old >tint.frag.spv
wine "$root/build-windows/shale.exe" compile -DALPHA=1.0 'größe\tint.frag'
cmp linux.spv tint.frag.spv
[[ $(wine "$root/build-windows/shale.exe" compile -DALPHA=1.0 'größe\tint.frag' -o größe/tint.glsl 2>&1 || true) == *"would destroy"* ]]

cp "$root/build-windows/shale.dll" .
x86_64-w64-mingw32-gcc-posix größe/main.c "-I$root/include" shale.dll -o with-dll.exe
cd größe
wine ../with-dll.exe tint.frag -DALPHA=1.0 <tint.frag | cmp - ../linux.spv
echo "$count outputs of the program, and one of the library, are the same under Wine"
