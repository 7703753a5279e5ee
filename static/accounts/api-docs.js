import { writeHeaders } from "../kit/api.js";
import { one } from "../kit/dom.js";

const domNode = one("#api-docs");

/** @type {any} */ (window).SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  deepLinking: true,
  docExpansion: "none",
  filter: true,
  defaultModelsExpandDepth: -1,
  validatorUrl: null,
  /** A browser that is signed in, or has a seat, needs no token. @param {any} request */
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = writeHeaders()["X-CSRFToken"];
    return request;
  },
});
