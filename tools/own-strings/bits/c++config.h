/* `mpdata flags` puts this in front of libstdc++'s own. Up to C++17, std::string allocates inside
 * libstdc++.so, where it can be neither profiled nor hinted. This has the program instantiate it,
 * as C++20 does; _GLIBCXX_ASSERTIONS would too, but would also add checks that abort. */
#include_next <bits/c++config.h>

#if _GLIBCXX_EXTERN_TEMPLATE > 0
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
#endif
