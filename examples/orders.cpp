// A book of orders, with a struct that is larger than it needs to be. docs/types.md examines it.
#include <cstdio>
#include <map>
#include <memory>

struct Order {
    bool is_open;
    double price;
    char legacy_note[32];
    int quantity;
    long customer;
};

int main() {
    std::map<long, std::unique_ptr<Order>> book;
    for (long id = 0; id < 10000; id++) {
        Order *order = new Order;
        order->is_open = id % 3 != 0;
        order->price = 0.25 * static_cast<double>(id);
        order->quantity = 2;
        order->customer = id % 100;
        book[id].reset(order);
    }
    double total = 0;
    for (const auto &[id, order] : book) {
        if (order->is_open && order->customer != 0)
            total += order->price * order->quantity;
    }
    std::printf("%.2f\n", total);
}
