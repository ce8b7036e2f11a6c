// Hides the macros of <windows.h> that would break mrjoin's code, until restore_macros.hpp. Each
// header that users include stands between the two.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("near")
#pragma push_macro("small")
#undef min
#undef max
#undef near
#undef small
