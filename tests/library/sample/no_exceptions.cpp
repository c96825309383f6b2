// Built with -fno-exceptions, as many engines are. It exits with 0 if the include was answered.
#include <shale/shale.hpp>

int main() {
  const auto include = [](const std::string& name, const std::string& /*includer*/,
                          bool /*is_angled*/) {
    return std::optional<shale::File>({name, "void main() {}"});
  };
  const shale::Result result =
      shale::compile("a.comp", "#version 450\n#include \"body.h\"\n", {}, include);
  return result && result.included_paths().size() == 1 ? 0 : 1;
}
