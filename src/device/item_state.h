// Sizes on which the device library and the compiler agree.
#ifndef FERRY_DEVICE_ITEM_STATE_H
#define FERRY_DEVICE_ITEM_STATE_H

// Of the storage behind __ferry_item_state().
enum { ITEM_STATE_BYTES = 128, ITEM_STATE_ALIGNMENT = 16 };

#endif
