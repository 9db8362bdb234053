// Makes every new of a program cold, those in the C++ runtime too, without a profile.
#include <cstdint>
#include <cstdlib>
#include <new>

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the name is LLVM's
enum class __hot_cold_t : uint8_t {
};
void *operator new(size_t, __hot_cold_t);

// A hinted new calls the program's own, which is this one, to make the block.
// NOLINTNEXTLINE(cert-dcl54-cpp,misc-new-delete-overloads): the default delete calls free
void *operator new(size_t size) {
    static thread_local volatile bool has_hint;
    if (!has_hint) {
        has_hint = true;
        return operator new (size, __hot_cold_t{1});
    }
    has_hint = false;
    void *block = malloc(size ? size : 1);
    if (!block)
        throw std::bad_alloc();
    return block;
}
