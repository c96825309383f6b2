#include "cli/commands.h"

namespace shale::cli {

std::string version_text() { return "shale " SHALE_VERSION "\n"; }

std::string_view help_text() {
  return R"(shale compiles, runs and compares shaders: GLSL, HLSL, .spv and .spvasm.

  shale compile FILE... [-o OUT]   optimize, and assign missing bindings and locations
  shale check FILE...              report faults and write nothing
  shale run FILE [FILE]            run without a GPU, and report what is undefined
  shale diff A B                   tell whether two shaders compute the same
  shale analyze FILE...            estimate the cost on a GPU, and say what causes it
  shale build MANIFEST             compile many shaders and permutations, with a cache
  shale reflect FILE               print the interface as JSON, with what is used
  shale glslc ...                  a drop-in for glslc, with its defaults
  shale glslang ...                a drop-in for glslang, with its flags
  shale dxc ...                    a drop-in for dxc -spirv, with its flags
  shale spirv-opt ...              a drop-in for spirv-opt, with its flags

Output
  -o FILE                   the output; - is standard output
  -c                        one output for each input, named after it
  -S, -E                    assembly text; preprocessed source
  --emit=glsl|essl|msl|hlsl optimized source in place of SPIR-V
  --emit-version=VERSION    such as 330, 300es, 2.1 for MSL or 5.0 for HLSL
  -mfmt=bin|num|c           words as bytes, as numbers or as a C initializer
  -M, -MM, -MD              a make rule in place of the output; or beside it
  -MF FILE, -MT TARGET      where that rule goes; what it is for

Source
  -DNAME[=VALUE], -UNAME    define or undefine a macro
  -I FOLDER                 look here for includes
  -fshader-stage=STAGE      for the files that follow: vert, frag, comp, ...
  -std=VERSION              such as 450 or 310es, in place of #version
  --rules=vulkan|opengl|both
                            whose GLSL it is; by default, whichever takes it
  --strict                  refuse what only lenient OpenGL drivers take
  -x glsl|hlsl              the language of the files that follow, whatever their names
  -fentry-point=NAME        what main is called in the module; in HLSL, the entry point

HLSL
  -T PROFILE, -E NAME       the stage and the entry point, where the file leaves them in doubt
  -HV YEAR, -enable-16bit-types, -Zpr, -Zpc, -Gis, -fvk-..., -fspv-...
                            as in DXC
  dxc:  -spirv, -Fo FILE, -Fh FILE, -Vn NAME, -Fc FILE, -Fd FILE, -Fe FILE,
        -P, -H, -Zi, -Qstrip_debug, -WX, @FILE

Code
  -O, -Os, -O0              optimize; for size; not at all
  -ffast-math               let floats that are not precise change
  --unroll-budget N         instructions that a loop may become unasked
  --specialize NAME=VALUE   freeze a specialization constant; NAME may be its id
  --link                    check a pipeline's stages, and drop outputs that none reads
  --keep-names, --strip-names, --strip-unused
  --remarks[=text|json]     tell what the optimizer did and missed
  -g                        keep names, source text and lines
  --target-env=vulkan1.N    1.0 to 1.4; or opengl
  --target-spv=spv1.N       1.0 to 1.6
  -fnan-clamp               min, max and clamp prefer a number to a NaN
  -finvert-y                negate the y of the position
  --skip-validation         trust inline SPIR-V and SPIR-V input
  --validate                check the output with SPIRV-Tools
  --verify                  run the output against the unoptimized code

Running and comparing
  --buffer NAME=DATA        uint:1,2,3 or float[64] or @FILE; NAME may be SET.BINDING
  --texture NAME=DATA       a PNG file, or float4[8x8]:VALUES
  --sampler NAME=WORDS      nearest, linear, mips, repeat, mirror, clamp, border, less, ...
  --set NAME=VALUES         a uniform, push constant, specialization constant or input
  --groups X,Y,Z            --size WxH, --vertices N, --wave-size N, --entry NAME
  --max-steps N             --allow-undefined-math, --format text|json
  run:  --job FILE, -o OUT.png, --trace LANE, --threads N, --device[=NAME]
  diff: --ulp N, --runs N, --seed N, -o JOB

Building
  --jobs FILE               one compile's arguments a line, in place of a manifest
  -o FOLDER, --header FILE  where the outputs and their index go; a C header of them too
  --reflect                 add the reflection of each
  --threads N, --keep-going, --watch
  --cache FOLDER            with --cache-limit MEGABYTES
  --shard I/N, --merge N    build one part, from 0; join the parts

Analyzing
  --core NAME               may be repeated; Mali-G78 by default. --list shows them
  --format text|json        --html FILE, --entry NAME, -o FILE
  --schedule=shale|source   whose order of instructions
  --advice, --no-advice     try more changes in the model, or none
  --against FILE            show the change from that shader
  --baseline FILE           fail if a shader got worse; with --margin PERCENT, --update
  --driver[=NAME]           add a Vulkan driver's own statistics and assembly

Interface
  -fauto-bind-uniforms      assign missing bindings
  -fauto-map-locations      assign missing locations
  -fauto-combined-image-sampler
                            make textures combined image samplers, and drop samplers
  -fpreserve-bindings       keep resources that are not used
  -fKIND-binding-base [STAGE] N
                            KIND is sampler, texture, image, ubo, cbuffer, ssbo or uav
  -fresource-set-binding [STAGE] REGISTER SET BINDING
                            move the HLSL resource in that register

Messages
  -w, -Werror               hide warnings; make them errors
  -Wno-NAME, -Werror=NAME   the same for one of HLSL's warnings
  --diagnostics=text|json
  --color=auto|always|never
  --print-ir-after=PASS     lower, the name of a pass, or all
  --verify-ir               check the IR after every pass

Exit code: 0 for success, 1 for a fault in a shader, 2 for wrong usage or I/O.
For diff: 0 for no difference found, 1 for a difference, 2 if it cannot compare.
)";
}

}  // namespace shale::cli
