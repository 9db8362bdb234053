/* LLVM's demangler is a C++ template, which lets us bound its depth, work and output. Only its
 * headers are used, and all that they define stays private to this file. */
#include "summary/names/demanglers.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cctype>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

/* LLVM's classes have virtual destructors, which name operator delete but never run here. Giving it
 * the symbol of free() spares every user of the library the C++ runtime. */
/* NOLINTNEXTLINE(cert-dcl54-cpp,misc-new-delete-overloads,readability-redundant-declaration) */
void operator delete(void *block) noexcept __asm__("free");

namespace {
#include <llvm/Demangle/ItaniumDemangle.h>

/* The one function that the header leaves to its user. A discriminator is "_N" or "__NN_", and old
 * compilers end a name with bare digits. The name ends in a NUL. */
const char *llvm::itanium_demangle::parse_discriminator(const char *first, const char *last) {
    size_t marks = std::min<size_t>(std::strspn(first, "_"), 2);
    const char *end = first + marks + std::strspn(first + marks, "0123456789");
    if (marks == 1)
        return end > first + 1 ? first + 2 : first;
    if (marks == 2)
        return *end == '_' ? end + 1 : first;
    return end == last ? last : first;
}

using namespace llvm::itanium_demangle;

constexpr unsigned MAX_DEPTH = 400;
constexpr size_t MAX_STEPS = size_t{4} * MPD_MAX_DEMANGLED_SIZE;

/* The parser copes with a null node but not with a null array. So arrays have a quarter of the room
 * to themselves, which is more than any one needs, and start over in it once the name is lost. */
class NodeRoom {
  public:
    bool exhausted = false; /* NOLINT(misc-non-private-member-variables-in-classes) */

    void use(char *room, size_t size) {
        arrays = nextArray = room;
        nodes = nextNode = room + size / 4;
        end = room + size;
    }
    void reset() {
    }
    template <typename T, typename... Arguments> T *makeNode(Arguments &&...arguments) {
        exhausted |= sizeof(T) > static_cast<size_t>(end - nextNode);
        if (exhausted)
            return nullptr;
        nextNode += sizeof(T);
        return new (nextNode - sizeof(T)) T(std::forward<Arguments>(arguments)...);
    }
    void *allocateNodeArray(size_t count) {
        size_t size = count * sizeof(Node *);
        exhausted |= size > static_cast<size_t>(nodes - nextArray);
        nextArray = (exhausted ? arrays : nextArray) + size;
        return nextArray - size;
    }

  private:
    char *arrays = nullptr, *nextArray = nullptr;
    char *nodes = nullptr, *nextNode = nullptr, *end = nullptr;
};

/* Every recursion of the grammar passes through one of these rules. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define BOUNDED(rule)                                                                              \
    template <typename... Arguments> Node *rule(Arguments... arguments) {                          \
        ScopedOverride<unsigned> deeper(depth, depth + 1);                                         \
        return depth > MAX_DEPTH ? nullptr : AbstractManglingParser::rule(arguments...);           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

struct Parser : AbstractManglingParser<Parser, NodeRoom> {
    using AbstractManglingParser::AbstractManglingParser;
    unsigned depth = 0;

    /* NOLINTBEGIN(misc-no-recursion) */
    BOUNDED(parseBracedExpr)
    BOUNDED(parseEncoding)
    BOUNDED(parseExpr)
    BOUNDED(parseName)
    BOUNDED(parseQualifiedType)
    BOUNDED(parseTemplateArg)
    BOUNDED(parseTemplateParamDecl)
    BOUNDED(parseType)
    /* NOLINTEND(misc-no-recursion) */
};

class Printer final : public OutputBuffer {
  public:
    bool failed = false; /* NOLINT(misc-non-private-member-variables-in-classes) */

    Printer(char *out, bool types) : OutputBuffer(out, MPD_DEMANGLED_ROOM), withTypes(types) {
    }
    void printLeft(const Node &node) override {
        ScopedOverride<unsigned> deeper(depth, depth + 1);
        if (mayGoOn() && (withTypes || !printWithoutTypes(node)))
            OutputBuffer::printLeft(node);
    }
    void printRight(const Node &node) override {
        ScopedOverride<unsigned> deeper(depth, depth + 1);
        if (mayGoOn() && (withTypes || node.getKind() != Node::KFunctionEncoding))
            OutputBuffer::printRight(node);
    }

  private:
    bool withTypes;
    unsigned depth = 0;
    size_t steps = 0;

    bool mayGoOn() {
        failed |= depth > 2 * MAX_DEPTH || ++steps > MAX_STEPS ||
                  getCurrentPosition() > MPD_MAX_DEMANGLED_SIZE;
        return !failed;
    }

    /* The first has no number, and the second has 0. */
    void printNumbered(std::string_view what, std::string_view count) {
        unsigned long long number = 0;
        for (char digit : count)
            number = number * 10 + static_cast<unsigned>(digit - '0');
        *this << what << (count.empty() ? 1 : number + 2) << '}';
    }

    /* False for a node that has no types to leave out. */
    bool printWithoutTypes(const Node &node) {
        switch (node.getKind()) {
        case Node::KTemplateArgs:
            return true;
        case Node::KFunctionEncoding:
            static_cast<const FunctionEncoding &>(node).getName()->print(*this);
            return true;
        case Node::KDotSuffix:
            static_cast<const DotSuffix &>(node).match(
                [&](const Node *name, auto) { name->print(*this); });
            return true;
        case Node::KClosureTypeName:
            static_cast<const ClosureTypeName &>(node).match(
                [&](auto, auto, auto, auto, std::string_view count) {
                    printNumbered("{lambda#", count);
                });
            return true;
        case Node::KUnnamedTypeName:
            static_cast<const UnnamedTypeName &>(node).match(
                [&](std::string_view count) { printNumbered("{unnamed type#", count); });
            return true;
        default:
            return false;
        }
    }
};

bool demangle(const char *name, bool with_types, bool with_signature, char *out) {
    size_t size = std::strlen(name);
    Parser parser(name, name + size);
    parser.ASTAllocator.use(out + MPD_DEMANGLED_ROOM,
                            MPD_DEMANGLING_ROOM(size) - MPD_DEMANGLED_ROOM);
    const Node *tree = parser.parse(with_signature);
    if (!tree || parser.ASTAllocator.exhausted)
        return false;
    Printer printer(out, with_types);
    tree->print(printer);
    printer += '\0';
    return !printer.failed && printer.getCurrentPosition() <= MPD_MAX_DEMANGLED_SIZE;
}
} // namespace

/* GCC mangles an expression such as `is_array<T>::value`, which starts with "sr", in an older way
 * that LLVM cannot parse. If that lies in the signature, the name before it is still good. */
bool mpd_demangle_with_llvm(const char *name, bool with_types, char *out) {
    return demangle(name, with_types, true, out) ||
           (std::strstr(name, "sr") && demangle(name, with_types, false, out));
}
