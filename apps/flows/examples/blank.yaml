slug: hello
scope: public
auth: token
inputs:
  name: {default: Pregão}
steps:
  - type: script
    code: |
      "Olá, " + inputs["name"] + "!"
