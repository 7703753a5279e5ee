"""Named after Brazilian folklore, so that nobody takes them for real companies."""

from apps.engine.history import Asset, AssetKind

INDEX = Asset("ILEN", AssetKind.INDEX, "Índice das Lendas")
INDEX_FUND = Asset("LEND11", AssetKind.ETF, "Fundo Índice das Lendas", "index")

SHARES = tuple(
    Asset(symbol, AssetKind.STOCK, name, sector)
    for symbol, name, sector in (
        ("ANHG4", "Siderúrgica Anhangá", "materials"),
        ("BOIT4", "Boitatá Petróleo", "oil"),
        ("BOTO3", "Boto Navegação", "transport"),
        ("BUMB3", "Bumba Meu Boi Agro", "agriculture"),
        ("CAIP4", "Banco Caipora", "finance"),
        ("CUCA3", "Cuca Alimentos", "consumer"),
        ("CURU3", "Curupira Florestal", "agriculture"),
        ("FULO3", "Farmácias Comadre Fulozinha", "health"),
        ("GRCI3", "Guaraci Energia Solar", "utilities"),
        ("IARA3", "Iara Saneamento", "utilities"),
        ("IPUP3", "Ipupiara Óleo e Gás", "oil"),
        ("JACI3", "Lojas Jaci", "retail"),
        ("LOBI3", "Lobisomem Moda Noturna", "retail"),
        ("MAPI3", "Mapinguari Mineração", "materials"),
        ("MTNT3", "Matinta Seguros", "finance"),
        ("MUIR4", "Banco Muiraquitã", "finance"),
        ("MULA3", "Mula sem Cabeça Logística", "transport"),
        ("NORA3", "Cobra Norato Construções", "construction"),
        ("PAPA3", "Bicho-Papão Bebidas", "consumer"),
        ("REGI3", "Hospitais Vitória-Régia", "health"),
        ("SACI3", "Saci Software", "technology"),
        ("TUPA3", "Tupã Motores", "industry"),
        ("UIRA3", "Uirapuru Telecom", "telecom"),
        ("VISG3", "Visagem Nuvem e Dados", "technology"),
    )
)

PROPERTY_FUNDS = tuple(
    Asset(symbol, AssetKind.FII, name, "real_estate")
    for symbol, name in (
        ("ELDR11", "Eldorado Escritórios"),
        ("ENCA11", "Cidade Encantada Galpões"),
        ("PASG11", "Pasárgada Shoppings"),
    )
)
