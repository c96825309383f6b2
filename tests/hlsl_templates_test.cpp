// The C++ features of HLSL 2021 templates that real libraries rely on.
#include "support/hlsl.h"

namespace shale::test {
namespace {

// Stand-ins for C++'s enable_if, is_same, void_t and declval.
constexpr const char* kTraits = R"(
template <bool B, class T = void> struct only_if {};
template <class T> struct only_if<true, T> { using type = T; };
template <bool B, class T = void> using only_if_t = typename only_if<B, T>::type;
template <class A, class B> struct same { static const bool value = false; };
template <class A> struct same<A, A> { static const bool value = true; };
template <class A, class B> static const bool same_v = same<A, B>::value;
template <class T> struct to_void { using type = void; };
template <class T> T some() {}
)";

TEST(HlslTemplates, ATemplateMayBeATemplateArgument) {
  expect_hlsl(R"(
    template <class T> struct Sum { static T of(T a, T b) { return a + b; } };
    template <class T> struct Product { static T of(T a, T b) { return a * b; } };
    template <class T> using Total = Sum<T>;
    template <template <class> class Op = Product, class T> T twice(T a) { return Op<T>::of(a, a); }
    template <template <class> class Op, class T> struct Leaf : Op<T> {};
    template <template <class> class Op, class T, int N> struct Leaf<Op, vector<T, N> > : Op<T> {};
    template <class T> struct Rebind;
    template <template <class> class Op, class T> struct Rebind<Op<T> > { using type = Op<float>; };)",
              R"(put(twice<Sum>(src[0])); put(twice(src[0])); put(twice<Total>(src[0]));
    put(Leaf<Product, uint3>::of(src[0], 3)); put(Rebind<Sum<int> >::type::of(0.5, 0.25));)",
              {5}, {10, 25, 10, 15, bits(0.75)});
}

TEST(HlslTemplates, DecltypeGivesATypeAndEvaluatesNothing) {
  expect_hlsl(std::string(kTraits) + R"(uint bump() { put(99u); return 1; } float undefined(int);
    struct Box { const int fixed; int loose; using Inner = float; };)",
              R"(const int c = src[0]; Box box = {1, 2};
    __decltype(bump() + 0.5f) half_more = c + 0.5f; put(half_more);
    put(same_v<__decltype(undefined(1)), float>); put(same_v<__decltype(c), const int>);
    put(same_v<__decltype(c + 1), int>); put(same_v<__decltype(box.fixed), const int>);
    put(same_v<__decltype(box.loose), int>); put(__decltype(box)::Inner(3)); put(sizeof(bump()));
    put(same_v<__decltype(src[0]), uint>);)",
              {2}, {bits(2.5), 1, 1, 1, 1, 1, bits(3), 4, 0});
}

TEST(HlslTemplates, ATemplateArgumentKeepsItsConst) {
  expect_hlsl(
      std::string(kTraits) + R"(
    template <class T> struct Bare { using type = T; static const bool was_const = false; };
    template <class T> struct Bare<const T> { using type = T; static const bool was_const = true; };
    typedef const uint Fixed;)",
      R"(put(Bare<int>::was_const); put(Bare<const int>::was_const); put(Bare<Fixed>::was_const);
    put(same_v<int, const int>); Bare<Fixed>::type n = src[0]; put(++n);)",
      {4}, {0, 1, 1, 0, 5});
}

TEST(HlslTemplates, AFailedSubstitutionRemovesOnlyItsCandidate) {
  expect_hlsl(std::string(kTraits) + R"(
    template <class T, class = void> struct Weighs { static const uint value = 0; };
    template <class T> struct Weighs<T, typename to_void<__decltype(some<T>().weight(1))>::type> {
      static const uint value = 1; };
    struct Stone { float weight(int n) { return n; } }; struct Air {};
    template <class T> only_if_t<same_v<T, int>, uint> kind(T);
    template <class T> only_if_t<same_v<T, float>, uint> kind(T);
    template <class T> only_if_t<same_v<T, float>, uint> kind(T) { return 20; }
    template <class T> only_if_t<same_v<T, int>, uint> kind(T) { return 10; }
    template <int N, ::only_if_t<N < 4, bool> = true> uint size() { return 1; }
    template <int N, ::only_if_t<N >= 4, bool> = true> uint size() { return 2; })",
              R"(put(Weighs<Stone>::value); put(Weighs<Air>::value); put(Weighs<int>::value);
    put(kind(int(1))); put(kind(1.0f)); put(size<3>()); put(size<4>());)",
              {0}, {1, 0, 0, 10, 20, 1, 2});
}

TEST(HlslTemplates, AStructIsDefinedOnlyWhenItsContentsAreNeeded) {
  expect_hlsl(
      R"(
    template <int N> struct Count { Count<N + 1> next() { return (Count<N + 1>)0; } uint n() { return N; } uint pad; };
    template <class T> struct Broken { typename T::missing field; };
    template <class A, class B> struct First { using type = A; };
    template <class T> struct Outer { struct Unused { typename T::missing field; }; struct Used { T v; }; };
    template <class T> struct Late; using LateInt = Late<int>;
    template <> struct Late<int> { static const uint value = 8; };)",
      R"(Count<0> c; put(c.next().next().n()); First<uint, Broken<int> >::type n = src[0]; put(n);
    Outer<uint>::Used used = {n + 1}; put(used.v); put(LateInt::value);)",
      {6}, {2, 6, 7, 8});
}

TEST(HlslTemplates, AnErrorInsideOfAStructIsReportedAndNotASubstitutionFailure) {
  EXPECT_THAT(hlsl_error(R"(template <class T> struct Broken { using type = typename T::missing; };
    template <class T, class = void> struct Pick { static const int value = 0; };
    template <class T> struct Pick<T, typename Broken<T>::type> { static const int value = 1; };
    float4 main() : SV_Target { return Pick<int>::value; })"),
              HasSubstr("in 'Broken<int>', which is needed here"));
}

TEST(HlslTemplates, ExponentiallyLongArgumentsAreCutOff) {
  const auto doubled = [](int levels) {
    std::string text = "template <class A, class B> struct Two; using T0 = int;";
    for (int i = 0; i < levels; ++i) {
      const std::string inner = "T" + std::to_string(i);
      text += formatted("using T{0} = Two<{1}, {1}>;\n", i + 1, inner);
    }
    return text + "static T" + std::to_string(levels) + " x;";
  };
  EXPECT_THAT(hlsl_error(doubled(100)), HasSubstr("...>', which is not defined yet"));
  EXPECT_THAT(hlsl_error(doubled(500)), HasSubstr("nested more than 400 deep"));
}

TEST(HlslTemplates, NamesAreLookedUpWhereTheTemplateIsDefined) {
  expect_hlsl(
      R"(
    uint pick(float) { return 1; } uint level() { return 10; } int scaled(int x) { return -x; }
    namespace lib {
      template <class T> T magnitude(T x) { return scaled(x); }
      template <class T> T scaled(T x) { return magnitude(x) + 100; }
      template <class T> uint call(T x) { return pick(x); }
    }
    uint pick(int) { return 2; }
    namespace user { struct Tag { int n; }; uint pick(Tag) { return 3; } }
    template <class T> struct Base { uint level() { return 20; } };
    template <class T> struct Derived : Base<T> { uint both() { return level() + this.level(); } };
    template <class T> struct Fixed : Base<int> { uint own() { return level(); } };)",
      R"(put(lib::scaled(-int(src[0]))); put(lib::call(int(0))); put(lib::call((user::Tag)0));
    Derived<int> d; put(d.both()); Fixed<float> f; put(f.own());)",
      {3}, {103, 1, 3, 30, 20});
}

TEST(HlslTemplates, MembersAndSpecializationsMayBeDefinedOutOfLine) {
  expect_hlsl(R"(namespace a { namespace b {
      template <class T> struct Box { T item; template <class U> U as(U add = 1); uint kind(); struct Part; };
      template <class T, int N> struct Box<vector<T, N> > { uint kind(); };
    } }
    namespace ab = a::b;
    template <class T> template <class U> U a::b::Box<T>::as(U add) { return U(item) + add; }
    template <class T> uint a::b::Box<T>::kind() { return 1; }
    template <class T, int N> uint a::b::Box<vector<T, N> >::kind() { return 10 * N; }
    template <class T> struct a::b::Box<T>::Part { T piece; };
    template <> uint a::b::Box<int>::kind() { return 2; }
    template <> struct ::a::b::Box<bool> { uint kind() { return 3; } };)",
              R"(ab::Box<float> f = {2.5}; ab::Box<int> i; ab::Box<bool> b; ab::Box<uint3> v;
    put(f.as<uint>()); put(f.as(0.25f)); put(f.kind()); put(i.kind()); put(b.kind()); put(v.kind());
    ab::Box<uint>::Part part = {src[0]}; put(part.piece);)",
              {9}, {3, bits(2.75), 1, 2, 3, 30, 9});
}

TEST(HlslTemplates, TheMostSpecializedPatternWins) {
  expect_hlsl(R"(template <class T> struct W {};
    template <class A, class B = int> struct Rank { static const uint value = 0; };
    template <class A> struct Rank<W<W<W<W<W<W<W<W<W<A> > > > > > > > > > { static const uint value = 1; };
    template <> struct Rank<W<W<W<W<W<W<W<W<W<int> > > > > > > > > > { static const uint value = 2; };
    template <class A, class B> struct Rank<A[2], B> { static const uint value = 3; };
    template <class A> struct Rank<A[2], A> { static const uint value = 4; };
    template <class T> using Deep = W<W<W<W<W<W<W<W<W<T> > > > > > > > >;)",
              "put(Rank<Deep<float> >::value); put(Rank<Deep<int> >::value); "
              "put(Rank<float[2]>::value); put(Rank<int[2]>::value); put(Rank<int[3]>::value);",
              {0}, {1, 2, 3, 4, 0});
}

}  // namespace
}  // namespace shale::test
