slug: order-webhook
name: A webhook that places an order
scope: public
auth: token
inputs:
  id: {required: false}
  symbol: text
  side: {default: buy}
  quantity: integer
idempotency_key: ${inputs.id}
steps:
  - type: command
    command: order
    with:
      symbol: ${inputs.symbol}
      side: ${inputs.side}
      quantity: ${inputs.quantity}
reply:
  status: 201
