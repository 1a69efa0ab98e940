/* Marks a constant that is being fitted. */
#ifndef T
#define T(name, value) (value)
#endif
