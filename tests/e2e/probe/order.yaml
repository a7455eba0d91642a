name: Place an order and read it back
requirements: [REQ-1]
headers:
  Authorization: Bearer ${token}
steps:
  - name: log in
    method: POST
    url: /login
    body: {password: "${env.SHOP_PASSWORD}"}
    capture: {token: $.token}
  - name: place the order
    method: POST
    url: /orders
    body: {title: "It's \"$1\" $${x}", quantity: 2}
    expected_status: 201
    assertions: ['$.title == "It''s \"$1\" $${x}"']
    capture: {id: $.id}
  - name: read it back
    url: /orders/${id}
    max_ms: 10000
    expected_schema: {items.*.id: int, mail: email, state: [open, paid]}
    assertions:
      - $.id == ${id}
      - $.total == sum($.items[*].price)
      - $.items[*].price > 0
      - count($.items[?@.id != ${id}]) == 2
      - length($.items) == 2
      - $.paid == false
      - $.state in ["open", "paid"]
      - $.visit matches ^first
      - $.discount absent
      - $.items[*].cost absent
      - header.x-count >= 2
      - header.server exists
      - body contains open
