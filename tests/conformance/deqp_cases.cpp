#include "conformance/deqp_cases.h"

#include <algorithm>
#include <sstream>

namespace shale::test::deqp {
namespace {

constexpr std::pair<const char*, Stage> kStageWords[] = {
    {"vertex", Stage::Vertex},
    {"tessellation_control", Stage::TessControl},
    {"tessellation_evaluation", Stage::TessEvaluation},
    {"geometry", Stage::Geometry},
    {"fragment", Stage::Fragment}};

std::string with_spaces_for(std::string text, std::string_view characters) {
  std::ranges::replace_if(
      text, [&](char c) { return characters.find(c) != std::string::npos; }, ' ');
  return text;
}

bool is_real(const Value& value) {
  return std::string_view("fvm").find(value.type[0]) != std::string::npos;
}
std::string real_type(const Value& value) {
  return is_real(value) ? value.type : value.type.find("vec") == 1 ? value.type.substr(1) : "float";
}
std::string with_precision(const std::string& type) {
  return type[0] == 'b' ? type : "highp " + type;
}

// Parses a line such as `input vec2 a = [ vec2(1, 2) | vec2(3, 4) ]`.
Value read_value(const std::string& text) {
  const Texts head = words_in(text.substr(0, text.find('=')));
  Value value{head.at(0), head.at(1), head.at(2), {}};
  for (const std::string& run : split(text.substr(text.find('=') + 1), '|')) {
    std::vector<double>& numbers = value.runs.emplace_back();
    for (const std::string& word : words_in(with_spaces_for(run, "[](),"))) {
      if (word != value.type)
        numbers.push_back(word == "true" ? 1 : word == "false" ? 0 : std::stod(word));
    }
  }
  return value;
}

class Template {
 public:
  Template(Case& test, std::string version) : test_(test), version_(std::move(version)) {
    const bool is_old = version_ == "100";
    in_ = is_old ? "varying" : "in";
    out_ = is_old ? "varying" : "out";
    attribute_ = is_old ? "attribute" : "in";
    fields_["FRAG_COLOR"] = is_old ? "gl_FragColor" : "dEQP_FragColor";
    colour_ = is_old ? "" : "layout(location = 0) out mediump vec4 dEQP_FragColor;\n";
  }

  void fill() {
    add_program_fields();
    if (test_.tested == Stage::Vertex) test_vertex_shader();
    if (test_.tested == Stage::Fragment) test_fragment_shader();
    std::string& line = fields_["DECLARATIONS:single-line"];
    line = with_spaces_for(fields_["DECLARATIONS"], "\n");
    for (auto& [stage, source] : test_.sources) {
      for (size_t at = 0; (at = source.find("${", at)) != std::string::npos;) {
        const size_t length = source.find('}', at) + 1 - at;
        source.replace(at, length, fields_.at(source.substr(at + 2, length - 3)));
      }
    }
  }

 private:
  // Formats each value that has this role. In a pattern {0} is the name, {1} the type, {2} the
  // matching float type, and {3} the value's own type with a precision.
  std::string each(std::string_view role, std::string_view for_reals,
                   std::string_view for_others) const {
    std::string text;
    for (const Value& value : test_.values) {
      if (value.role != role || value.name.find('.') != std::string::npos) continue;
      text += fmt::format(fmt::runtime(is_real(value) ? for_reals : for_others), value.name,
                          value.type, real_type(value), with_precision(value.type));
    }
    return text;
  }
  std::string each(std::string_view role, std::string_view pattern) const {
    return each(role, pattern, pattern);
  }

  // Integers arrive as floats, which interpolation may have moved a little.
  static std::string from_floats(const Value& value, const std::string& name) {
    if (is_real(value)) return name;
    if (value.type[0] != 'b') return formatted("{0}({1} + 0.25 * sign({1}))", value.type, name);
    return value.type == "bool" ? formatted("({} > 0.5)", name)
                                : formatted("greaterThan({}, {}(0.5))", name, real_type(value));
  }

  std::string convert_inputs(const std::string& prefix) const {
    std::string text;
    for (const Value& value : test_.values) {
      if (value.role == "input" && !is_real(value))
        text += formatted("{} {} = {};\n", with_precision(value.type), value.name,
                          from_floats(value, prefix + value.name));
    }
    return text;
  }

  std::string compare_outputs(bool are_varyings) const {
    std::string verdict = "true";
    for (const Value& value : test_.values) {
      if (value.role != "output") continue;
      const std::string given =
          are_varyings && !is_real(value) ? from_floats(value, "v_" + value.name) : value.name;
      if (!is_real(value)) verdict += formatted(" && {} == ref_{}", given, value.name);
      const bool is_matrix = value.type[0] == 'm';
      for (char column = '0'; is_real(value) && column < (is_matrix ? value.type[3] : '1');
           ++column)
        verdict += fmt::format(
            fmt::runtime(
                value.type == "float"
                    ? " && abs({0} - ref_{0}) <= 0.05 * abs(ref_{0}) + 0.05"
                    : " && all(lessThanEqual(abs({0} - ref_{0}), 0.05 * abs(ref_{0}) + 0.05))"),
            is_matrix ? formatted("{}[{}]", given, column) : given);
    }
    return formatted("{} = vec4(vec3({}), 1.0);\n", fields_.at("FRAG_COLOR"), verdict);
  }

  void add_program_fields() {
    const std::string uniforms = each("uniform", "uniform {3} {0};\n");
    vertex_inputs_ = attribute_ + " highp vec4 dEQP_Position;\n" +
                     each("input", attribute_ + " {3} {0};\n", attribute_ + " highp {2} a_{0};\n");
    fields_["VERTEX_DECLARATIONS"] = vertex_inputs_ + uniforms;
    fragment_outputs_ = colour_ + each("output", "uniform {3} ref_{0};\n{3} {0};\n");
    fields_["VERTEX_SETUP"] = convert_inputs("a_");
    fields_["VERTEX_OUTPUT"] = "gl_Position = dEQP_Position;\n";
    fields_["FRAGMENT_DECLARATIONS"] = fragment_outputs_ + uniforms;
    fields_["FRAGMENT_OUTPUT"] = compare_outputs(false);
    fields_["GEOMETRY_DECLARATIONS"] =
        "layout(triangles) in;\nlayout(triangle_strip, max_vertices = 3) out;\n" + uniforms;
    fields_["TESSELLATION_CONTROL_DECLARATIONS"] = "layout(vertices = 3) out;\n" + uniforms;
    fields_["TESSELLATION_CONTROL_OUTPUT"] =
        "gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;\n"
        "for (int side = 0; side < 4; ++side) gl_TessLevelOuter[side] = gl_TessLevelInner[side / "
        "2] = 2.0;\n";
    fields_["TESSELLATION_EVALUATION_DECLARATIONS"] = "layout(triangles) in;\n" + uniforms;
    fields_["TESSELLATION_EVALUATION_OUTPUT"] =
        "gl_Position = gl_TessCoord.x * gl_in[0].gl_Position + gl_TessCoord.y * "
        "gl_in[1].gl_Position + "
        "gl_TessCoord.z * gl_in[2].gl_Position;\n";
    fields_["GL_MAX_PATCH_VERTICES"] = "32";
  }

  void write_stage(Stage stage, const std::string& globals, const std::string& body) {
    test_.sources[stage] =
        formatted("#version {}\n{}void main() {{\n{}}}\n", version_, globals, body);
  }

  void test_vertex_shader() {
    fields_["DECLARATIONS"] = vertex_inputs_ + each("output", out_ + " {3} {0};\n",
                                                    out_ + " highp {2} v_{0};\n{3} {0};\n");
    fields_["SETUP"] = fields_["VERTEX_SETUP"];
    fields_["OUTPUT"] = each("output", "", "v_{0} = {2}({0});\n") + fields_["VERTEX_OUTPUT"];
    fields_["POSITION_FRAG_COLOR"] = "gl_Position";
    write_stage(Stage::Fragment,
                colour_ + each("output", in_ + " {3} {0};\n", in_ + " highp {2} v_{0};\n") +
                    each("output", "uniform {3} ref_{0};\n"),
                compare_outputs(true));
  }

  void test_fragment_shader() {
    fields_["DECLARATIONS"] =
        fragment_outputs_ + each("input", in_ + " {3} {0};\n", in_ + " highp {2} v_{0};\n");
    fields_["SETUP"] = convert_inputs("v_");
    fields_["OUTPUT"] = fields_["FRAGMENT_OUTPUT"];
    fields_["POSITION_FRAG_COLOR"] = fields_["FRAG_COLOR"];
    write_stage(Stage::Vertex,
                attribute_ + " highp vec4 dEQP_Position;\n" +
                    each("input", attribute_ + " highp {2} a_{0};\n") +
                    each("input", out_ + " {3} {0};\n", out_ + " highp {2} v_{0};\n"),
                fields_["VERTEX_OUTPUT"] + each("input", "{0} = a_{0};\n", "v_{0} = a_{0};\n"));
  }

  Case& test_;
  std::string version_, in_, out_, attribute_, colour_, vertex_inputs_, fragment_outputs_;
  std::map<std::string, std::string> fields_;
};

class Reader {
 public:
  explicit Reader(const std::string& text) : lines_(text) {}

  std::vector<Case> read() {
    Texts groups;
    while (next()) {
      if (words_[0] == "group") groups.push_back(words_.at(1));
      if (words_[0] == "end") groups.pop_back();
      if (words_[0] != "case") continue;
      std::string name;
      for (const std::string& group : groups) name += group + '.';
      read_case(name + words_.at(1));
    }
    return std::move(cases_);
  }

 private:
  bool next() {
    while (std::getline(lines_, line_)) {
      line_.resize(std::min(line_.size(), line_.find('#')));
      words_ = words_in(line_);
      if (!words_.empty()) return true;
    }
    return false;
  }

  std::string read_source() {
    std::string source;
    for (size_t indent = std::string::npos;
         std::getline(lines_, line_) && words_in(line_) != Texts{"\"\""};) {
      const size_t own = std::min(line_.find_first_not_of(" \t"), line_.size());
      if (indent == std::string::npos) indent = own;
      for (size_t at = 0; (at = line_.find("\\\\", at)) != std::string::npos;) line_.erase(at++, 1);
      source += line_.substr(std::min(indent, own)) + '\n';
    }
    return source;
  }

  std::vector<Value> read_values() {
    std::string text = line_;
    while (text.find('}') == std::string::npos && next()) text += line_;
    std::vector<Value> values;
    for (const std::string& each : split(text.substr(text.find('{') + 1), ';')) {
      if (each.find('=') != std::string::npos) values.push_back(read_value(each));
    }
    return values;
  }

  void read_case(const std::string& name) {
    Case test;
    test.name = name;
    std::string version = "100", both;
    Sources extensions;
    for (u32 depth = 1; depth != 0 && next();) {
      const std::string word = words_[0];
      if (word == "end") --depth;
      if (word == "pipeline_program") ++depth;
      if (word == "expect") test.expect = words_.at(1);
      if (word == "version") {
        test.is_es = words_.back() == "es";
        version = words_[1] + (test.is_es && words_[1] != "100" ? " es" : "");
      }
      if (word == "require" && words_.at(1) == "extension") {
        const size_t stages = line_.find(" in ");
        for (const auto& [stage_word, stage] : kStageWords) {
          if (stages == std::string::npos || line_.find(stage_word, stages) != std::string::npos)
            extensions[stage] += formatted("#extension {} : require\n", split(line_, '"').at(1));
        }
      }
      if (word.starts_with("values")) test.values = read_values();
      if (word == "both") both = read_source();
      for (const auto& [stage_word, stage] : kStageWords) {
        if (word == stage_word) test.sources[stage] = read_source();
      }
    }
    for (const Stage stage : {Stage::Vertex, Stage::Fragment}) {
      if (both.empty()) continue;
      Case& one = cases_.emplace_back(test);
      one.name += formatted("_{}", info(stage).name);
      one.sources[*(one.tested = stage)] = both;
      finish(one, version, extensions);
    }
    if (both.empty()) finish(cases_.emplace_back(test), version, extensions);
  }

  static void finish(Case& test, const std::string& version, Sources& extensions) {
    for (auto& [stage, source] : test.sources) {
      const size_t line = source.find("#version");
      source.insert(line == std::string::npos ? 0 : source.find('\n', line) + 1, extensions[stage]);
    }
    Template(test, version).fill();
  }

  std::istringstream lines_;
  std::string line_;
  Texts words_;
  std::vector<Case> cases_;
};

}  // namespace

std::vector<Case> read_cases(const std::string& text) { return Reader(text).read(); }

std::string attribute_name(const Case& test, const Value& input) {
  return is_real(input) && test.tested != Stage::Fragment ? input.name : "a_" + input.name;
}

}  // namespace shale::test::deqp
