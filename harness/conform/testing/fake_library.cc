// For a program to load. A copy with a byte added stands for a new version.
extern "C" int tare_fake_library() { return 1; }
