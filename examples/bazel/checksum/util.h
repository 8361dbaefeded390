#pragma once
#include <stdint.h>

#ifdef __cplusplus
extern "C"
#endif
uint32_t crc_of_byte(uint32_t byte);
