module Rootcrate
  Request = Struct.new(:actor, :params, :store, :today, keyword_init: true)

  # Gives a module `get` and `post`. A handler returns a status and a body.
  module Router
    def routes = @routes ||= []

    def get(path, &handler) = route("GET", path, handler)

    def post(path, &handler) = route("POST", path, handler)

    def handler_for(verb, path)
      routes.each do |route_verb, pattern, handler|
        match = pattern.match(path)
        return [handler, match.named_captures] if match && route_verb == verb
      end
      nil
    end

    private

    def route(verb, path, handler)
      routes << [verb, /\A#{path.gsub(/:(\w+)/, '(?<\1>[^/]+)')}\z/, handler]
    end
  end
end
